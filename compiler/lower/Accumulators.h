/// \file
/// Reductions of integer arrays that are only ever added to, as in a histogram.
///
/// A private array with a computed index lives in slow per-thread memory, and takes a shuffle tree
/// for each element. Integer sums are the same in any order, so a block can instead keep one copy
/// in shared memory and update it atomically.
#ifndef FERRY_COMPILER_LOWER_ACCUMULATORS_H
#define FERRY_COMPILER_LOWER_ACCUMULATORS_H

#include "compiler/lower/Runtime.h"

namespace ferry {

/// Rewrites the reductions that qualify in the regions of a kernel that is not Forked, and its
/// reduction over the league. Returns whether the latter did, and so needs no slots.
bool shareAccumulators(llvm::Function &Kernel, const Runtime &Library);

} // namespace ferry

#endif // FERRY_COMPILER_LOWER_ACCUMULATORS_H
