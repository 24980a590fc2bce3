/// \file
/// Math functions that Clang turns into intrinsics which the SPIR-V back end cannot translate.
#ifndef FERRY_COMPILER_SPIRV_MATHCALLS_H
#define FERRY_COMPILER_SPIRV_MATHCALLS_H

#include "llvm/IR/Function.h"

namespace ferry {

/// Turns them back into calls of C's functions, which deviceRTL/arch/SpirvMath.cpp defines.
void callMathLibrary(llvm::Function &F);

} // namespace ferry

#endif // FERRY_COMPILER_SPIRV_MATHCALLS_H
