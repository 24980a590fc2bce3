/// \file
/// Calls through pointers, virtual ones among them. SPIR-V has no addresses of functions.
#ifndef FERRY_COMPILER_SPIRV_LINK_FUNCTIONPOINTERS_H
#define FERRY_COMPILER_SPIRV_LINK_FUNCTIONPOINTERS_H

#include "llvm/IR/Module.h"

namespace ferry {

/// Gives each function whose address is taken a number to stand for it, and turns each indirect
/// call into a choice among the functions of its type. Any other value traps.
void lowerFunctionPointers(llvm::Module &M);

} // namespace ferry

#endif // FERRY_COMPILER_SPIRV_LINK_FUNCTIONPOINTERS_H
