/// \file
/// Integers of widths that SPIR-V lacks, such as the 24 or 40 bits that hold a row of bit-fields.
#ifndef FERRY_COMPILER_SPIRV_LINK_INTEGERS_H
#define FERRY_COMPILER_SPIRV_LINK_INTEGERS_H

#include "llvm/IR/Function.h"

namespace ferry {

/// Whether T is such an integer, of less than 64 bits.
bool hasOddWidth(const llvm::Type *T);

/// Computes them in 64 bits. Calls that take or return one stay as they are.
void widenIntegers(llvm::Function &F);

} // namespace ferry

#endif // FERRY_COMPILER_SPIRV_LINK_INTEGERS_H
