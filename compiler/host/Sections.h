/// \file
/// Repairs the host's code for `target update` of array sections with gaps.
#ifndef FERRY_COMPILER_HOST_SECTIONS_H
#define FERRY_COMPILER_HOST_SECTIONS_H

#include "llvm/IR/Module.h"

namespace ferry {

/// Gives each such section an abi::Section. Clang computes the first element's address and then
/// overwrites it, and in some cases drops the step, which is then left only in the item's name.
/// Expects the code as Clang emitted it.
void describeSections(llvm::Module &M);

} // namespace ferry

#endif // FERRY_COMPILER_HOST_SECTIONS_H
