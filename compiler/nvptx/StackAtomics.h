/// \file
/// An NVIDIA GPU faults on an atomic update of a thread's stack, where a plain one is enough.
#ifndef FERRY_COMPILER_NVPTX_STACKATOMICS_H
#define FERRY_COMPILER_NVPTX_STACKATOMICS_H

#include "llvm/IR/Function.h"

namespace ferry {

/// For optimised code, in which few addresses are in doubt and need a test.
void lowerStackAtomics(llvm::Function &F);

} // namespace ferry

#endif // FERRY_COMPILER_NVPTX_STACKATOMICS_H
