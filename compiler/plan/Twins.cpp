#include "compiler/plan/Twins.h"

#include "compiler/ir/Operations.h"
#include "compiler/plan/Effects.h"
#include "compiler/plan/Lengths.h"
#include "compiler/reader/Kernels.h"
#include "compiler/reader/RuntimeCalls.h"

#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ferry {
namespace {

using abi::Execution;
using abi::Twin;

Verdict isOneFlatLoop(const KernelPlan &Plan) {
  if (Plan.Runs.Mode != Execution::Lockstep || Plan.Runs.Repetition ||
      Region::in(*Plan.Kernel).size() != 1 || Plan.Loops.size() != 2 || !Plan.isFlat() ||
      !Plan.Loops.back().IsCounted)
    return Verdict::no("it is not one flat loop");
  return canHostCount(Plan.Loops.front().Loop);
}

Verdict canHaveManyTeams(const KernelPlan &Plan) {
  return (Plan.Traits.Flags & abi::PrefersResidentGrid) || Plan.Traits.Tallied
             ? Verdict::no("its teams have a cost that many iterations should share")
             : Verdict::yes();
}

Verdict canRunOnce(const KernelPlan &Plan) {
  if (const Verdict Found = isOneFlatLoop(Plan) && canHaveManyTeams(Plan); !Found)
    return Found;
  const Region Only = Region::in(*Plan.Kernel).front();
  const auto *Asked = dyn_cast<ConstantInt>(Only.threads());
  const bool FillsBlock =
      Asked ? Asked->isNegative() || Plan.Traits.MaxThreads <= Asked->getZExtValue()
            : Plan.Traits.ThreadsParameter != 0;
  return FillsBlock && equals(Only.condition(), 1)
             ? Verdict::yes()
             : Verdict::no("its region may leave some of a block's threads out");
}

Verdict gainsByNarrowing(const KernelPlan &Plan, const Verdict &RunsOnce) {
  if (const Verdict Found = isOneFlatLoop(Plan); !Found)
    return Found;
  if (LoopNest(Plan.Loops.back().Loop).indexOperations().empty())
    return Verdict::no("its indices take no long division");
  return RunsOnce && !Plan.EvenTeams ? Verdict::no("its iterations are long enough to run once")
                                     : Verdict::yes();
}

Verdict hasFixedTeams(const KernelPlan &Plan) {
  Function &Kernel = *Plan.Kernel;
  const abi::KernelTraits &Traits = Plan.Traits;
  if (Traits.Shape != abi::KernelShape::TeamLoop ||
      none_of(Plan.Loops, [](const LoopPlan &Each) { return Each.Among == abi::Sharing::Threads; }))
    return Verdict::no("its teams share no loop among their threads");
  if (KernelFacts::of(Kernel).HasVariableLimit || Traits.ThreadsParameter ||
      any_of(Region::in(Kernel), [](const Region &Each) { return !isa<Constant>(Each.threads()); }))
    return Verdict::no("the size of its teams varies");
  return Verdict::yes();
}

Verdict canSpreadTeamLoop(const KernelPlan &Plan) {
  if (StaticLoop::distributedIn(*Plan.Kernel).size() != 1)
    return Verdict::no("it is not one loop over the teams");
  const LoopPlan &Outer = Plan.Loops.front();
  if (KernelFacts::of(*Plan.Kernel).HasNumTeams ||
      (Outer.Loop.isChunked() && !Outer.HasPiecesOfOne))
    return Verdict::no("a clause shares out its iterations");
  return canHaveManyTeams(Plan) && canHostCount(Outer.Loop);
}

Verdict ignoresItsThreads(const KernelPlan &Plan) {
  return KernelFacts::of(*Plan.Kernel).ThreadLimit || Plan.Traits.LeastThreads ||
                 reaches(*Plan.Kernel,
                         [](const CallBase &Call) { return isOpaque(Call) || asksAboutGrid(Call); })
             ? Verdict::no("it may care which threads it has")
             : Verdict::yes();
}

Verdict gainsByPacking(KernelPlan &Plan) {
  if (Plan.Runs.Mode != Execution::Lockstep)
    return Verdict::no("it forks");
  const std::optional<Length> Longest = longestInnerLoop(*Plan.Kernel);
  // A long row may have left the cache when a lone warp comes back to it.
  if (Longest ? Longest->Constant > abi::MostPackedLength : Plan.Loops.size() > 2)
    return Verdict::no("its inner loops may be long");
  if (Longest) {
    Plan.Traits.Length = Longest->Constant;
    Plan.Traits.LengthParameter = Longest->Parameter ? Longest->Parameter->getArgNo() : 0;
  }
  return Verdict::yes();
}

/// Whether Test holds for the kernel, or for a function that it leads to.
bool anyFunction(Function &Kernel, function_ref<bool(Function &)> Test) {
  return Test(Kernel) || reaches(Kernel, [&](const CallBase &Call) {
           Function *Callee = Call.getCalledFunction();
           return Callee && !Callee->isDeclaration() && Test(*Callee);
         });
}

/// The lanes repeat all that is outside `simd`, which compiler/nvptx/Lanes.h allows for stores.
Verdict canGiveSimdLanes(const KernelPlan &Plan, const Verdict &RunsOnce) {
  Function &Kernel = *Plan.Kernel;
  const auto HoldsSimd = [&](Function &F) {
    const DominatorTree Tree(F);
    const LoopInfo Loops(Tree);
    return any_of(Loops.getLoopsInPreorder(), [&](Loop *L) {
      return findOptionMDForLoop(L, "llvm.loop.parallel_accesses") &&
             (!L->isOutermost() || !is_contained(kernelAndRegions(Kernel), &F));
    });
  };
  if (!anyFunction(Kernel, HoldsSimd))
    return Verdict::no("its iterations hold no 'simd' loop");
  const bool IsSolo = Plan.Runs.Mode == Execution::SoloTeams && Plan.Traits.MaxThreads > 1;
  if (const Verdict Found =
          (IsSolo ? canSpreadTeamLoop(Plan) : RunsOnce) && ignoresItsThreads(Plan);
      !Found)
    return Found;
  Effects Known;
  const auto CountsRuns = [&](const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
    return I.isAtomic() || I.isVolatile() ||
           (Call && (!Callee || Callee->isDeclaration()) && !Known.of(I) &&
            !hasRole(*Call, {Role::DistributeLoop, Role::StaticLoop, Role::EndStaticLoop,
                             Role::BlockSize, Role::Plumbing}));
  };
  return anyFunction(Kernel, [&](Function &F) { return any_of(instructions(F), CountsRuns); })
             ? Verdict::no("an iteration does what its lanes must not repeat")
             : Verdict::yes();
}

} // namespace

void planTwins(KernelPlan &Plan) {
  if (const Verdict Tuned = isTuned(*Plan.Kernel); !Tuned) {
    Plan.Twins.emplace(Twin::Once, Tuned);
    return;
  }
  const Verdict Once = canRunOnce(Plan), Narrow = gainsByNarrowing(Plan, Once);
  const Verdict Fixed = hasFixedTeams(Plan), Rows = Fixed && canSpreadTeamLoop(Plan);
  const Verdict MayPack = Rows && ignoresItsThreads(Plan);
  Plan.Twins = {{Twin::Lanes, canGiveSimdLanes(Plan, Once)},
                {Twin::Packed, MayPack ? gainsByPacking(Plan) : MayPack},
                {Twin::Once,
                 (Once && Narrow) ? Verdict::no("its threads share the divisions' set-up") : Once},
                {Twin::Narrow, Narrow},
                {Twin::Rows, Rows},
                {Twin::Full, Rows ? Verdict::no("each team has one iteration") : Fixed}};
  for (LoopPlan &Each : Plan.Loops)
    Each.HasNarrowForm = Each.Among == abi::Sharing::FlatInner
                             ? Once || Narrow
                             : Each.Among == abi::Sharing::Teams && Rows;
}

} // namespace ferry
