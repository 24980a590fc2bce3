#include "compiler/plan/Accumulators.h"

#include "abi/DeviceInterface.h"
#include "compiler/ir/Variables.h"
#include "compiler/plan/Reductions.h"
#include "compiler/plan/SharedMemory.h"
#include "compiler/reader/Regions.h"

#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace ferry {
namespace {

constexpr uint64_t MostInRegisters = 31;
constexpr uint64_t MostOnStack = 4 << 10;
/// No GPU has the memory for a larger copy in every thread, so no order was ever fixed for one.
constexpr uint64_t MostExact = 128 << 10;
constexpr uint64_t MostShared = 40 << 10, SharedForAnyLength = 16 << 10;
/// Of an exact sum's digits, shared memory has a window: those of one number, and some around them.
constexpr uint64_t NarrowestWindow = 4, WidestWindow = 8;

/// Where all threads update the same element, floating-point atomics are slower than copies.
bool isWorthDropping(const SumCopy &Copy) {
  const uint64_t Bytes = sizeOf(*Copy.Array);
  return Copy.IsOnlyAddedTo && (!Bytes || Bytes > MostInRegisters) &&
         (Copy.element()->isIntegerTy() || Bytes > MostOnStack || Copy.isScattered());
}

Verdict findCopies(const Reduction &Reduce, SmallVector<SumCopy, 1> &Copies) {
  Copies = sumCopiesOf(Reduce);
  return Copies.empty() ? Verdict::no("an item is no sum of numbers") : Verdict::yes();
}

Verdict nothingToGain() { return Verdict::no("no array is just added to, at varying places"); }

/// Puts the updates of a region's copy in place of the step that adds it to the team's.
Verdict absorb(const SumCopy &Copy, AccumulatorPlan &Plan) {
  for (Accumulator &Each : Plan.Accumulators) {
    const Addition *Step = find_if(Each.Updates, [&](const Addition &Update) {
      return Update.Store == Copy.ToOriginal.Store;
    });
    if (Step == Each.Updates.end())
      continue;
    if (isWorthDropping(Copy)) {
      Each.Updates.erase(Step);
      append_range(Each.Updates, Copy.Updates);
      Plan.Dropped.push_back(Copy);
    }
    return Verdict::yes();
  }
  return Verdict::no("a region's reduction has other items too");
}

bool updatesAccumulator(const Reduction &Reduce, const AccumulatorPlan &Plan) {
  const BlockSet Combining = blocksThatCombine(Reduce);
  return any_of(Plan.Accumulators, [&](const Accumulator &Each) {
    return any_of(Each.Updates, [&](const Addition &Step) {
      return Combining.contains(Step.Store->getParent());
    });
  });
}

Verdict planLeague(const Reduction &League, ArrayRef<Reduction> OfRegions, AccumulatorPlan &Plan) {
  SmallVector<SumCopy, 1> Copies;
  if (const Verdict Found = findCopies(League, Copies); !Found)
    return Found;
  bool Gains = false;
  for (const SumCopy &Each : Copies) {
    if ((Each.EntersRegion && !Each.IsOnlyAddedTo) ||
        isa<AllocaInst>(getUnderlyingObject(Each.Original)))
      return Verdict::no("a team does more than add to its copy");
    const uint64_t Bytes = sizeOf(*Each.Array);
    const bool Drops = Each.EntersRegion || isWorthDropping(Each);
    Gains |= Drops && !Each.EntersRegion;
    Plan.Accumulators.push_back({Each.Original, Each.element(), Bytes,
                                 Each.element()->isFloatingPointTy() && Bytes && Bytes <= MostExact,
                                 Drops ? Each.Updates : SmallVector<Addition>{Each.ToOriginal}});
    if (Drops)
      Plan.Dropped.push_back(Each);
  }
  for (const Reduction &Inner : OfRegions) {
    if (!updatesAccumulator(Inner, Plan))
      continue;
    if (const Verdict Found = findCopies(Inner, Copies); !Found)
      return Found;
    for (const SumCopy &Each : Copies)
      if (const Verdict Found = absorb(Each, Plan); !Found)
        return Found;
    Gains |= any_of(Copies, isWorthDropping);
    Plan.Dissolved.push_back(Inner);
  }
  Plan.DissolvedInRegions = Plan.Dissolved.size();
  Plan.Dissolved.push_back(League);
  return Gains ? Verdict::yes() : nothingToGain();
}

Verdict planRegion(const Reduction &Reduce, AccumulatorPlan &Plan) {
  SmallVector<SumCopy, 1> Copies;
  if (const Verdict Found = findCopies(Reduce, Copies); !Found)
    return Found;
  if (none_of(Copies, isWorthDropping))
    return nothingToGain();
  if (canMoveValues(Reduce) &&
      any_of(Copies, [](const SumCopy &Each) { return Each.element()->isFloatingPointTy(); }))
    return Verdict::no("a team's floating-point sums would not repeat");
  for (const SumCopy &Each : Copies)
    if (isWorthDropping(Each))
      append_range(Plan.Direct, Each.Updates), Plan.Dropped.push_back(Each);
    else
      Plan.Direct.push_back(Each.ToOriginal);
  Plan.Dissolved.push_back(Reduce);
  ++Plan.DissolvedInRegions;
  return Verdict::yes();
}

uint64_t bytesOfOneDigit(const Accumulator &Each) {
  return Each.Bytes / Each.elementBytes() * sizeof(int32_t);
}

uint64_t sharedBytesWanted(const Accumulator &Each) {
  return Each.IsExact ? bytesOfOneDigit(Each) * WidestWindow
         : Each.Bytes ? Each.Bytes
                      : SharedForAnyLength;
}

void placeAccumulators(AccumulatorPlan &Plan, uint64_t Budget) {
  stable_sort(Plan.Accumulators, [](const Accumulator &A, const Accumulator &B) {
    return sharedBytesWanted(A) < sharedBytesWanted(B);
  });
  for (size_t Others = Plan.Accumulators.size(); Accumulator &Each : Plan.Accumulators) {
    const uint64_t Unit = Each.IsExact ? bytesOfOneDigit(Each) : Each.elementBytes();
    const uint64_t Units = std::min(sharedBytesWanted(Each), Budget / Others--) / Unit;
    Each.SharedBytes = Each.IsExact && Units < NarrowestWindow ? 0 : Units * Unit;
    Budget -= Each.SharedBytes;
    Each.TotalsOffset = Plan.TotalBytes;
    Plan.TotalBytes += Each.IsExact ? Unit * abi::exactSumWords(Each.elementBytes()) : 0;
  }
}

} // namespace

AccumulatorPlan planAccumulators(Function &Kernel) {
  SmallVector<Reduction> OfRegions, OfKernel;
  for (Function *Body : kernelAndRegions(Kernel))
    append_range(Body == &Kernel ? OfKernel : OfRegions, Reduction::in(*Body));

  AccumulatorPlan Plan;
  const Verdict Found = OfKernel.size() == 1 && OfKernel[0].isOverLeague()
                            ? planLeague(OfKernel[0], OfRegions, Plan)
                            : Verdict::no("it is not the kernel's one reduction over the league");
  if (!Found)
    Plan = AccumulatorPlan();
  for (const Reduction &Each : OfKernel)
    Plan.Kept.try_emplace(&Each.call(), Found);
  for (const Reduction &Each : OfRegions)
    if (none_of(Plan.Dissolved,
                [&](const Reduction &Done) { return &Done.call() == &Each.call(); }))
      Plan.Kept.try_emplace(&Each.call(), planRegion(Each, Plan));
  if (!Plan.Accumulators.empty())
    placeAccumulators(Plan, std::min(MostShared, sharedBudget(Kernel)));
  return Plan;
}

} // namespace ferry
