/// \file
/// Carries out a kernel's plan.
#ifndef FERRY_COMPILER_LOWER_KERNELS_H
#define FERRY_COMPILER_LOWER_KERNELS_H

#include "compiler/lower/Accumulators.h"
#include "compiler/plan/KernelPlan.h"

namespace ferry {

/// Brings a function's scalar locals into SSA form, at any optimisation level.
using Promoter = llvm::function_ref<void(llvm::Function &)>;

/// Brings a kernel into the form that planKernel expects, without changing what it does.
void prepareKernel(llvm::Function &Kernel, Promoter Promote);

void lowerKernel(const KernelPlan &Plan, Accumulation &Adding, const Runtime &Library,
                 Promoter Promote);

} // namespace ferry

#endif // FERRY_COMPILER_LOWER_KERNELS_H
