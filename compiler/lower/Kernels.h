/// \file
/// Decides how each kernel runs, and rewrites it to match.
#ifndef FERRY_COMPILER_LOWER_KERNELS_H
#define FERRY_COMPILER_LOWER_KERNELS_H

#include "compiler/lower/Runtime.h"

namespace ferry {

/// Brings a function's scalar locals into SSA form, at any optimisation level.
using Promoter = llvm::function_ref<void(llvm::Function &)>;

void lowerKernel(llvm::Function &Kernel, const Runtime &Library, Promoter Promote);

} // namespace ferry

#endif // FERRY_COMPILER_LOWER_KERNELS_H
