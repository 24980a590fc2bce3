/// \file
/// Traps, for which Intel GPUs have no instruction.
#ifndef FERRY_COMPILER_SPIRV_LINK_TRAPS_H
#define FERRY_COMPILER_SPIRV_LINK_TRAPS_H

#include "llvm/IR/Module.h"

namespace ferry {

/// Makes a thread that traps record the fault and return, from each of its callers in turn.
void lowerTraps(llvm::Module &M);

} // namespace ferry

#endif // FERRY_COMPILER_SPIRV_LINK_TRAPS_H
