/// \file
/// Questions about a module whose calls are all direct.
#ifndef FERRY_COMPILER_SPIRV_LINK_CALLERS_H
#define FERRY_COMPILER_SPIRV_LINK_CALLERS_H

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/Module.h"

namespace ferry {

using FunctionSet = llvm::SmallPtrSet<llvm::Function *, 16>;

/// The functions that use the global Name, and all that lead to them by calls.
FunctionSet functionsThatNeed(llvm::Module &M, llvm::StringRef Name);

/// The functions that lie on a cycle of calls.
FunctionSet recursiveFunctions(llvm::Module &M);

/// Inlines into the kernels whatever needs the global Name, as far as recursion allows.
void inlineNeedsOf(llvm::Module &M, llvm::StringRef Name);

} // namespace ferry

#endif // FERRY_COMPILER_SPIRV_LINK_CALLERS_H
