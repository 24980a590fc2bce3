#include "compiler/plan/Loops.h"

#include "compiler/ir/Operations.h"

using namespace llvm;

namespace ferry {
namespace {

using abi::Sharing;

/// Unrolling serves to have several loads in flight, and these divisions' branches keep them apart.
bool hasLongDivision(const Loop *L) {
  return any_of(L->blocks(),
                [](const BasicBlock *Block) { return any_of(*Block, isLongDivision); });
}

LoopPlan planLoop(const StaticLoop &Loop, Sharing Among, Pieces Expected) {
  const LoopNest Nest(Loop);
  return {.Loop = Loop,
          .Among = Among,
          .IsCounted = Nest.hasExitTests(),
          .HasPiecesOfOne =
              equals(Loop.chunk(), 1) || (Loop.hasBlockSizeChunk() && Loop.innerRegions().empty()),
          .MayUnroll = Expected == Pieces::Many && none_of(Nest.overPieces(), hasLongDivision)};
}

void addWorkshared(Function &F, Sharing Among, Pieces Expected, SmallVectorImpl<LoopPlan> &Plans) {
  for (const StaticLoop &Loop : StaticLoop::worksharedIn(F))
    Plans.push_back(planLoop(Loop, Among, Expected));
}

Verdict canFlattenInto(const Region &Inner) {
  if (!Inner.body().hasOneUse())
    return Verdict::no("other code starts its region too");
  const auto Loops = StaticLoop::worksharedIn(Inner.body());
  if (Loops.empty() || any_of(Loops, [](const StaticLoop &Loop) {
        return !Loop.isChunked() || !equals(Loop.chunk(), 1);
      }))
    return Verdict::no("its threads have a schedule of their own");
  return Verdict::yes();
}

} // namespace

Verdict canFlatten(const StaticLoop &Distribute) {
  const SmallVector<Region, 2> Regions = Distribute.innerRegions();
  if (Regions.empty())
    return Verdict::no("no region shares out its iterations");
  if (Regions != Region::in(*Distribute.call().getFunction()))
    return Verdict::no("the kernel has other regions");
  if (!LoopNest(Distribute).hasExitTests())
    return Verdict::no("its test has an unknown form");
  for (const Region &Inner : Regions)
    if (const Verdict Found = canFlattenInto(Inner); !Found)
      return Found;
  if (!Distribute.hasBlockSizeChunk())
    return Verdict::no("its teams have a schedule of their own");
  return Verdict::yes();
}

SmallVector<LoopPlan> planLoops(Function &F) {
  SmallVector<LoopPlan> Plans;
  for (const StaticLoop &Loop : StaticLoop::distributedIn(F))
    Plans.push_back(planLoop(Loop, Sharing::Teams, Pieces::Many));
  addWorkshared(F, Sharing::Threads, Pieces::Many, Plans);
  return Plans;
}

SmallVector<LoopPlan> planKernelLoops(Function &Kernel, Pieces Expected) {
  SmallVector<LoopPlan> Plans;
  bool IsFlat = false;
  for (const StaticLoop &Loop : StaticLoop::distributedIn(Kernel)) {
    const Verdict Flattens = canFlatten(Loop);
    IsFlat |= static_cast<bool>(Flattens);
    Plans.push_back(planLoop(Loop, Flattens ? Sharing::FlatOuter : Sharing::Teams, Expected));
    Plans.back().Flattens = Flattens;
  }
  for (Function *Body : kernelAndRegions(Kernel))
    addWorkshared(*Body, IsFlat ? Sharing::FlatInner : Sharing::Threads,
                  IsFlat ? Expected : Pieces::Many, Plans);
  return Plans;
}

} // namespace ferry
