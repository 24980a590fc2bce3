#include "compiler/plan/Reductions.h"

#include "compiler/plan/PointerUses.h"
#include "compiler/reader/Regions.h"

#include "llvm/ADT/DepthFirstIterator.h"

using namespace llvm;

namespace ferry {
namespace {

using Method = ReductionPlan::Method;

/// Whether nothing but the update of the originals follows Reduce.
bool closesKernel(CallInst &Reduce, const BlockSet &Combining) {
  auto HasEffect = [](const Instruction &I) {
    return I.mayHaveSideEffects() && !I.isLifetimeStartOrEnd();
  };
  for (const BasicBlock *Block : depth_first(Reduce.getParent()))
    if (Block != Reduce.getParent() && !Combining.contains(Block) && any_of(*Block, HasEffect))
      return false;
  return true;
}

uint32_t parametersUsedOnlyIn(Function &Kernel, const BlockSet &Blocks) {
  auto IsInside = [&](const Instruction &I) { return Blocks.contains(I.getParent()); };
  uint32_t Found = 0;
  for (Argument &Parameter : drop_begin(Kernel.args())) {
    if (Parameter.getArgNo() >= 32 || !Parameter.getType()->isPointerTy())
      continue;
    PointerUses Others = findUses(Parameter, IsInside);
    if (!Others.Reads && Others.onlyReads())
      Found |= 1U << Parameter.getArgNo();
  }
  return Found;
}

ReductionPlan planReduction(const Reduction &Reduce, abi::Execution Mode) {
  const bool IsForked = Mode == abi::Execution::Forked;
  ReductionPlan Plan{Reduce, Method::Threads, Verdict::no("the kernel is Forked")};
  if (!IsForked)
    Plan.Accumulates = findAccumulators(Reduce, Plan.Accumulators);
  if (Plan.Accumulates)
    Plan.How = Method::Accumulators;
  else if (Reduce.isOverLeague())
    Plan.How = IsForked ? Method::MainThreads : Method::Blocks;
  if (Plan.How == Method::Blocks) {
    Function &Kernel = *Reduce.call().getFunction();
    const BlockSet Combining = blocksThatCombine(Kernel);
    Plan.ClosesKernel = closesKernel(Reduce.call(), Combining);
    Plan.LateParameters = Plan.ClosesKernel ? parametersUsedOnlyIn(Kernel, Combining) : 0;
  }
  return Plan;
}

} // namespace

SmallVector<ReductionPlan, 2> planReductions(Function &Kernel, abi::Execution Mode) {
  SmallVector<ReductionPlan, 2> Plans;
  for (Function *Body : kernelAndRegions(Kernel))
    for (const Reduction &Reduce : Reduction::in(*Body))
      Plans.push_back(planReduction(Reduce, Mode));
  return Plans;
}

} // namespace ferry
