/// \file
/// Memory order. The back ends reject some ordered atomic operations and ignore the order of
/// others.
#ifndef FERRY_PASSES_ATOMICS_H
#define FERRY_PASSES_ATOMICS_H

#include "passes/Runtime.h"

namespace ferry {

/// Makes each a relaxed one between fences.
void lowerOrderedAtomics(llvm::Function &F, const Runtime &Library);

} // namespace ferry

#endif // FERRY_PASSES_ATOMICS_H
