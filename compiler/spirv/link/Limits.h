/// \file
/// Finds what Intel GPUs cannot run, in optimised code, so that only what a program needs counts.
#ifndef FERRY_COMPILER_SPIRV_LINK_LIMITS_H
#define FERRY_COMPILER_SPIRV_LINK_LIMITS_H

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace ferry {

/// Types and instructions.
llvm::Error checkInstructions(llvm::Module &M);

/// Functions and variables that nobody defines.
llvm::Error checkDefinitions(llvm::Module &M);

} // namespace ferry

#endif // FERRY_COMPILER_SPIRV_LINK_LIMITS_H
