/// \file
/// Finds the parameters through which a kernel only adds to integers, atomically, as a histogram
/// written with `atomic` does. If the launch finds their data small and apart from all else,
/// nothing can tell when the additions arrive, so each block first sums its own in an accumulator.
///
/// Floating-point additions stay as they are: regrouped, they would give sums that no order gives.
#ifndef FERRY_COMPILER_PLAN_TALLIES_H
#define FERRY_COMPILER_PLAN_TALLIES_H

#include "compiler/plan/Verdict.h"

#include "llvm/IR/Instructions.h"

namespace ferry {

struct Tally {
  llvm::Argument *Parameter;
  llvm::SmallVector<llvm::AtomicRMWInst *> Updates;
};

struct TallyPlan {
  std::optional<Verdict> Applies; ///< Empty if the kernel has no atomic update.
  llvm::SmallVector<Tally, 1> Tallies;
  uint32_t Tallied = 0, Reached = 0, Bytes = 0; ///< As in abi::KernelTraits.
};

/// IsPlainLoop says that the kernel is one flat loop, with no code of the team's and no reduction.
TallyPlan planTallies(llvm::Function &Kernel, bool IsPlainLoop);

} // namespace ferry

#endif // FERRY_COMPILER_PLAN_TALLIES_H
