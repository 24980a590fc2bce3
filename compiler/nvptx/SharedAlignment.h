/// \file
/// Lets neighbouring accesses of a team's array become one vector access.
#ifndef FERRY_COMPILER_NVPTX_SHAREDALIGNMENT_H
#define FERRY_COMPILER_NVPTX_SHAREDALIGNMENT_H

#include "llvm/IR/Function.h"

namespace ferry {

/// Gives each load and store of a shared variable the alignment that its address is known to have.
/// LLVM does not look through the cast to a generic pointer, and its back end, which does, has by
/// then made a loop's addresses into counters.
void alignSharedAccesses(llvm::Function &Kernel);

} // namespace ferry

#endif // FERRY_COMPILER_NVPTX_SHAREDALIGNMENT_H
