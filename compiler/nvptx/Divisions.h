/// \file
/// Divisions by a value that a loop does not change, as `collapse` makes for each index.
#ifndef FERRY_COMPILER_NVPTX_DIVISIONS_H
#define FERRY_COMPILER_NVPTX_DIVISIONS_H

#include "llvm/IR/Function.h"

namespace ferry {

/// Where the operands fit 32 bits, multiplies by a reciprocal that is found before the loop. For
/// optimised code, in which divisors are hoisted and equal divisions merged.
void speedUpDivisions(llvm::Function &F);

} // namespace ferry

#endif // FERRY_COMPILER_NVPTX_DIVISIONS_H
