/// \file
/// Atomic operations with a memory order.
#ifndef FERRY_COMPILER_LOWER_ATOMICS_H
#define FERRY_COMPILER_LOWER_ATOMICS_H

#include "compiler/lower/Runtime.h"

namespace ferry {

/// Makes each ordered one a relaxed one between fences. The back ends reject some, and ignore the
/// order of others.
void lowerOrderedAtomics(llvm::Function &F, const Runtime &Library);

} // namespace ferry

#endif // FERRY_COMPILER_LOWER_ATOMICS_H
