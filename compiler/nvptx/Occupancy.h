/// \file
/// Carries out KernelPlan::FullOccupancy.
#ifndef FERRY_COMPILER_NVPTX_OCCUPANCY_H
#define FERRY_COMPILER_NVPTX_OCCUPANCY_H

#include "llvm/IR/Module.h"

namespace ferry {

/// Bounds the registers of the kernels whose plans ask for it, once the runtime is inlined.
void boundRegisters(llvm::Module &M);

} // namespace ferry

#endif // FERRY_COMPILER_NVPTX_OCCUPANCY_H
