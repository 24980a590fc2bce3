#include "compiler/plan/Accumulators.h"

#include "compiler/ir/Operations.h"
#include "compiler/ir/Variables.h"
#include "compiler/reader/Regions.h"
#include "compiler/reader/RuntimeCalls.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;

namespace ferry {
namespace {

/// Shorter arrays tend to have constant indices, and stay in registers.
constexpr uint64_t MinBytes = 32;
/// For one reduction; a combined construct has two.
constexpr uint64_t MaxBytes = 20480;

bool pointsOnlyInto(const Value &Address, const AllocaInst &Array) {
  SmallVector<const Value *> Objects;
  getUnderlyingObjects(&Address, Objects, nullptr, /*MaxLookup=*/0);
  return Objects.size() == 1 && Objects.front() == &Array;
}

class Search {
public:
  explicit Search(const Reduction &Reduce)
      : Reduce(Reduce), F(*Reduce.call().getFunction()), Tree(F), Combining(blocksThatCombine(F)) {}

  Verdict run(uint64_t &Budget, SmallVectorImpl<Accumulator> &Found) const {
    if (Reduction::in(F).size() != 1 || LoopInfo(Tree).getLoopFor(Reduce.call().getParent()))
      return Verdict::no("the construct is not its function's only one");
    // The shape in which sharing is known to pay.
    if (callsIn(F, {Role::DistributeLoop, Role::StaticLoop, Role::DispatchedLoop}).size() != 1)
      return Verdict::no("the construct is not one loop");
    const SmallVector<ListItem> Items = Reduce.items();
    if (none_of(Items, [](const ListItem &Item) { return Item.Bytes >= MinBytes; }))
      return Verdict::no("its items are small");
    uint64_t Total = 0;
    for (const ListItem &Item : Items) {
      auto *Array = dyn_cast<AllocaInst>(Item.Variable);
      if (!Array || !Array->isStaticAlloca() ||
          !isAccumulator(*Array, *Item.Entry, Found.emplace_back()))
        return Verdict::no("an item is not just added to, as integers");
      Total += sizeOf(*Array);
    }
    if (Total > std::min(MaxBytes, Budget))
      return Verdict::no("its items are too large for shared memory");
    Budget -= Total;
    return Verdict::yes();
  }

private:
  /// Whether Store finds zero there anyway, because nothing can have been added yet.
  bool isInitialisation(const StoreInst &Store, ArrayRef<Addition> Updates) const {
    auto Precedes = [&](const Instruction *I) {
      return isPotentiallyReachable(I, &Store, nullptr, &Tree);
    };
    return !Precedes(&Reduce.call()) && none_of(callsIn(F, isRegion), Precedes) &&
           none_of(Updates, [&](const Addition &Each) { return Precedes(Each.Store); });
  }

  bool isAccumulator(AllocaInst &Array, const StoreInst &ListEntry, Accumulator &Found) const {
    SmallSetVector<Value *, 16> Addresses;
    SmallSetVector<LoadInst *, 4> Loads;
    SmallVector<StoreInst *> Clearings;
    Found.Array = &Array;
    Addresses.insert(&Array);
    for (size_t Next = 0; Next < Addresses.size(); ++Next)
      for (Use &U : Addresses[Next]->uses()) {
        auto &I = *cast<Instruction>(U.getUser());
        auto *Store = dyn_cast<StoreInst>(&I);
        bool IsTarget = Store && U.getOperandNo() == StoreInst::getPointerOperandIndex();
        if (isa<GetElementPtrInst, PHINode>(I))
          Addresses.insert(&I);
        else if (auto *Load = dyn_cast<LoadInst>(&I))
          Loads.insert(Load);
        else if (I.isLifetimeStartOrEnd())
          Found.Obsolete.push_back(&I);
        else if (IsTarget && equals(Store->getValueOperand(), 0))
          Clearings.push_back(Store);
        else if (auto Update = IsTarget ? additionEndingIn(*Store) : std::nullopt)
          Found.Updates.push_back(*Update);
        else if (IsTarget || !(&I == &ListEntry || isa<ICmpInst>(I) || isHandedToRegion()))
          return false;
      }
    if (!all_of(Addresses, [&](Value *Address) { return pointsOnlyInto(*Address, Array); }) ||
        !all_of(Clearings,
                [&](StoreInst *Store) { return isInitialisation(*Store, Found.Updates); }))
      return false;
    append_range(Found.Obsolete, Clearings);
    for (const Addition &Each : Found.Updates)
      Loads.remove(Each.Load);
    return Loads.size() == 1 && isAddedToOriginal(*Loads[0], Found);
  }

  /// In a kernel with regions, the team's copy is only a link between two reductions.
  bool isHandedToRegion() const { return Reduce.isOverLeague() && !Region::in(F).empty(); }

  /// Whether Load is the step `original[i] += copy[i]` of a `+` reduction.
  bool isAddedToOriginal(LoadInst &Load, Accumulator &Found) const {
    if (!Combining.contains(Load.getParent()) || !Load.hasOneUse() ||
        !Load.user_back()->hasOneUse())
      return false;
    auto *Store = dyn_cast<StoreInst>(Load.user_back()->user_back());
    std::optional<Addition> Step = Store ? additionEndingIn(*Store) : std::nullopt;
    if (!Step || Step->Sum->getOpcode() != Instruction::Add || Step->Sum->getOperand(1) != &Load)
      return false;
    Found.ToOriginal = *Step;
    Found.Original = Store->getPointerOperand();
    Found.OriginalKnownAt = Store;
    if (auto *Cursor = dyn_cast<PHINode>(Found.Original);
        Cursor && Combining.contains(Cursor->getParent())) {
      const unsigned Entry = Tree.dominates(Cursor->getParent(), Cursor->getIncomingBlock(0));
      Found.Original = Cursor->getIncomingValue(Entry);
      Found.OriginalKnownAt = Cursor->getIncomingBlock(Entry)->getTerminator();
    }
    return all_of(Found.Updates,
                  [&](const Addition &Each) { return Each.Sum->getType() == Load.getType(); });
  }

  Reduction Reduce;
  Function &F;
  DominatorTree Tree;
  BlockSet Combining;
};

} // namespace

Verdict findAccumulators(const Reduction &Reduce, uint64_t &Budget,
                         SmallVectorImpl<Accumulator> &Found) {
  const Verdict Result = Search(Reduce).run(Budget, Found);
  if (!Result)
    Found.clear();
  return Result;
}

} // namespace ferry
