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

ReductionPlan planInKernel(const Reduction &Reduce, bool HasMainThread) {
  ReductionPlan Plan = planReduction(Reduce);
  if (Plan.Moves && Reduce.isOverLeague())
    Plan.How = HasMainThread ? Method::MainThreads : Method::Blocks;
  if (Plan.How == Method::Blocks) {
    Function &Kernel = *Reduce.call().getFunction();
    const BlockSet Combining = blocksThatCombine(Kernel);
    Plan.ClosesKernel = closesKernel(Reduce.call(), Combining);
    Plan.LateParameters = Plan.ClosesKernel ? parametersUsedOnlyIn(Kernel, Combining) : 0;
  }
  return Plan;
}

} // namespace

SmallVector<Addition, 1> additionsToOriginals(const Reduction &Reduce) {
  const BranchInst &Test = *Reduce.test();
  SmallVector<Addition, 1> Found;
  df_iterator_default_set<BasicBlock *> Seen;
  Seen.insert(Test.getSuccessor(1));
  for (BasicBlock *Block : depth_first_ext(Test.getSuccessor(0), Seen))
    for (Instruction &I : *Block) {
      auto *Store = dyn_cast<StoreInst>(&I);
      if (std::optional<Addition> Step = Store ? additionEndingIn(*Store) : std::nullopt)
        Found.push_back(*Step);
      else if (I.mayWriteToMemory())
        return {};
    }
  return Found;
}

Verdict canMoveValues(const Reduction &Reduce) {
  for (const ListItem &Item : Reduce.items()) {
    if (!Item.Bytes)
      return Verdict::no("an item has no constant size");
    if (Item.mayPointIntoItself())
      return Verdict::no(
          "an item holds pointers, which may lead into it or to memory that it owns");
  }
  return Verdict::yes();
}

SmallVector<uint64_t> slotLayout(const Reduction &Reduce) {
  SmallVector<uint64_t> Offsets{0};
  Align Strictest;
  for (const ListItem &Item : Reduce.items()) {
    Offsets.back() = alignTo(Offsets.back(), Item.Alignment);
    Offsets.push_back(Offsets.back() + Item.Bytes);
    Strictest = std::max(Strictest, Item.Alignment);
  }
  Offsets.back() = alignTo(Offsets.back(), Strictest);
  return Offsets;
}

ReductionPlan planReduction(const Reduction &Reduce) {
  ReductionPlan Plan{Reduce, Method::Threads, canMoveValues(Reduce)};
  if (!Plan.Moves) {
    Plan.Additions = additionsToOriginals(Reduce);
    Plan.How = Plan.Additions.empty() ? Method::Turns : Method::Atomics;
  }
  return Plan;
}

SmallVector<ReductionPlan, 2> planReductions(Function &Kernel, bool HasMainThread) {
  SmallVector<ReductionPlan, 2> Plans;
  for (Function *Body : kernelAndRegions(Kernel))
    for (const Reduction &Reduce : Reduction::in(*Body))
      Plans.push_back(planInKernel(Reduce, HasMainThread));
  return Plans;
}

} // namespace ferry
