/// \file
/// All that is decided about a kernel. Making a plan changes nothing, and carrying it out decides
/// nothing.
#ifndef FERRY_COMPILER_PLAN_KERNELPLAN_H
#define FERRY_COMPILER_PLAN_KERNELPLAN_H

#include "abi/KernelAbi.h"
#include "compiler/plan/Accumulators.h"
#include "compiler/plan/Execution.h"
#include "compiler/plan/Loops.h"
#include "compiler/plan/Reductions.h"
#include "compiler/plan/Tallies.h"
#include "compiler/plan/Variables.h"

#include <map>

namespace ferry {

/// A MaxThreads that leaves ptxas free to use any number of registers.
inline constexpr uint32_t UnboundedThreads = ~0U;

struct KernelPlan {
  llvm::Function *Kernel;
  AccumulatorPlan Sums;
  ExecutionPlan Runs;
  abi::KernelTraits Traits;
  llvm::SmallVector<LoopPlan> Loops;
  llvm::SmallVector<ReductionPlan, 2> Reductions;
  TallyPlan Atomics;
  VariablePlan Variables; ///< Empty unless the kernel is Forked.
  Verdict EvenTeams = Verdict::no("it is bare");
  Verdict Batches =
      EvenTeams; ///< Whether its loop may get abi::BatchesLoads, if it turns out short.
  std::map<abi::Twin, Verdict> Twins;

  bool isFlat() const;
  bool reducesOverLeague() const { return Traits.SlotBytes || !Sums.Accumulators.empty(); }
};

/// The kernel's scalars must be in SSA form, and the reductions that Sums dissolves gone.
KernelPlan planKernel(llvm::Function &Kernel, AccumulatorPlan Sums);

} // namespace ferry

#endif // FERRY_COMPILER_PLAN_KERNELPLAN_H
