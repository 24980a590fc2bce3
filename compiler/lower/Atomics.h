/// \file
/// The atomic operations that a GPU or its back end gets wrong.
#ifndef FERRY_COMPILER_LOWER_ATOMICS_H
#define FERRY_COMPILER_LOWER_ATOMICS_H

#include "compiler/lower/Runtime.h"

namespace ferry {

/// Makes each ordered one a relaxed one between fences. The back ends reject some, and ignore the
/// order of others.
void lowerOrderedAtomics(llvm::Function &F, const Runtime &Library);

/// An NVIDIA GPU faults on an atomic update of a thread's stack, where a plain one is enough. For
/// optimised code, in which few addresses are in doubt and need a test. Says if F changed.
bool lowerStackAtomics(llvm::Function &F);

} // namespace ferry

#endif // FERRY_COMPILER_LOWER_ATOMICS_H
