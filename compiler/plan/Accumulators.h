/// \file
/// Finds reductions of arrays that are only ever added to, as in a histogram.
///
/// A private array with a computed index lives in slow memory, and takes a shuffle tree for each
/// element. Such copies are dropped: each addition is made atomically, to one accumulator for the
/// block or to the original. A kernel is planned only after that, as if it had no such reduction.
#ifndef FERRY_COMPILER_PLAN_ACCUMULATORS_H
#define FERRY_COMPILER_PLAN_ACCUMULATORS_H

#include "compiler/plan/SumCopies.h"
#include "compiler/plan/Verdict.h"

namespace ferry {

/// Stands for all copies of one item of the league's reduction.
struct Accumulator {
  llvm::Value *Original;
  llvm::Type *Element;
  uint64_t Bytes; ///< 0 if not constant.
  /// Floating-point sums that are kept as integers, and so are the same in any order.
  bool IsExact;
  llvm::SmallVector<Addition> Updates;
  uint32_t SharedBytes = 0;  ///< What does not fit goes to device memory.
  uint32_t TotalsOffset = 0; ///< If exact, its place in abi::KernelTraits::TotalBytes.

  uint32_t elementBytes() const { return Element->getScalarSizeInBits() / 8; }
};

struct AccumulatorPlan {
  /// The reductions after which every thread adds the copies that it still has.
  llvm::SmallVector<Reduction, 2> Dissolved;
  unsigned DissolvedInRegions = 0;
  llvm::SmallVector<SumCopy, 2> Dropped;
  llvm::SmallVector<Accumulator, 1> Accumulators;
  uint32_t TotalBytes = 0;
  /// Of reductions that end with their region: these go straight to the originals.
  llvm::SmallVector<Addition> Direct;
  llvm::DenseMap<const llvm::CallInst *, Verdict> Kept;
};

AccumulatorPlan planAccumulators(llvm::Function &Kernel);

} // namespace ferry

#endif // FERRY_COMPILER_PLAN_ACCUMULATORS_H
