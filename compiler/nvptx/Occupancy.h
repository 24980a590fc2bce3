/// \file
/// Kernels that are a short loop and a reduction. The reduction runs once, but left alone it would
/// decide how many registers the loop's threads have, and so how many of them a GPU holds.
#ifndef FERRY_COMPILER_NVPTX_OCCUPANCY_H
#define FERRY_COMPILER_NVPTX_OCCUPANCY_H

#include "llvm/IR/Module.h"

namespace ferry {

/// Marks Kernel if it is one, while its regions still hold only the program's code.
void noteLightReduction(llvm::Function &Kernel);

/// Bounds the registers of the marked kernels, once the runtime is inlined.
void boundLightReductions(llvm::Module &M);

} // namespace ferry

#endif // FERRY_COMPILER_NVPTX_OCCUPANCY_H
