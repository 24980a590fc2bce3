/// \file
/// Brings code into the small part of LLVM's language that its SPIR-V back end translates rightly.
#ifndef FERRY_COMPILER_SPIRV_LINK_SIMPLIFY_H
#define FERRY_COMPILER_SPIRV_LINK_SIMPLIFY_H

#include "llvm/IR/Module.h"

namespace ferry {

/// For flat code: drops attributes and hints, copies `byval` arguments, and expands the intrinsics
/// that have no instruction.
void simplifyCalls(llvm::Module &M);

/// After that, gives recursive functions integers in place of their pointer parameters.
void simplifyRecursion(llvm::Module &M);

/// For flat code. The back end keeps a local's alignment in a signed byte, so those that need more
/// get spare room, and find their place in it.
void realignLocals(llvm::Function &F);

/// For code with its final address spaces. SPIR-V's pointers have types, which the back end must
/// guess, so all address bytes, and are integers in memory, comparisons and selections.
void simplifyPointers(llvm::Function &F);

} // namespace ferry

#endif // FERRY_COMPILER_SPIRV_LINK_SIMPLIFY_H
