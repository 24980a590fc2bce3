/// \file
/// Finds reductions of integer arrays that are only ever added to, as in a histogram.
///
/// A private array with a computed index lives in slow per-thread memory, and takes a shuffle tree
/// for each element. Integer sums are the same in any order, so a block can instead keep one copy
/// in shared memory and update it atomically.
#ifndef FERRY_COMPILER_PLAN_ACCUMULATORS_H
#define FERRY_COMPILER_PLAN_ACCUMULATORS_H

#include "compiler/plan/Additions.h"
#include "compiler/plan/Verdict.h"
#include "compiler/reader/Reductions.h"

namespace ferry {

struct Accumulator {
  llvm::AllocaInst *Array;
  llvm::SmallVector<Addition> Updates;
  Addition ToOriginal; ///< The step that adds an element to its original, after the reduction.
  /// The original's first element, and a place from which all threads can add to it.
  llvm::Value *Original;
  llvm::Instruction *OriginalKnownAt;
  llvm::SmallVector<llvm::Instruction *> Obsolete; ///< What clears it, and its lifetime markers.
};

/// Fills Found if every item of the reduction qualifies, and takes their bytes from Budget.
Verdict findAccumulators(const Reduction &Reduce, uint64_t &Budget,
                         llvm::SmallVectorImpl<Accumulator> &Found);

} // namespace ferry

#endif // FERRY_COMPILER_PLAN_ACCUMULATORS_H
