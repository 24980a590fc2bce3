#include "compiler/plan/SumCopies.h"

#include "compiler/plan/PointerUses.h"
#include "compiler/plan/Reductions.h"
#include "compiler/reader/Regions.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;

namespace ferry {
namespace {

/// The parameter that U becomes, if it is an argument of a region that nothing else starts.
Argument *insideRegion(const Use &U) {
  const auto *Call = dyn_cast<CallBase>(U.getUser());
  return Call && isRegion(*Call) && Call->isArgOperand(&U) && Call->getCalledFunction()->hasOneUse()
             ? Call->getCalledFunction()->getArg(Call->getArgOperandNo(&U))
             : nullptr;
}

class Walk {
public:
  Walk(SumCopy &Copy, const Reduction &Reduce, const StoreInst &ListEntry)
      : Copy(Copy), Reduce(Reduce), ListEntry(ListEntry) {}

  bool findsOnlyAdditions() {
    Addresses.insert(Copy.Array);
    // NOLINTNEXTLINE(modernize-loop-convert): the set grows.
    for (size_t Next = 0; Next < Addresses.size(); ++Next)
      for (Use &U : Addresses[Next]->uses())
        IsKnown &= visit(U);
    for (const Addition &Each : Copy.Updates)
      Loads.erase(Each.Load);
    Loads.erase(Copy.Total);
    append_range(Copy.Obsolete, Clearings);
    return IsKnown && Loads.empty() &&
           all_of(Addresses, [&](Value *Each) { return leadsNowhereElse(*Each); }) &&
           all_of(Clearings, [&](StoreInst *Each) { return isInitialisation(*Each); });
  }

private:
  bool visit(Use &U) {
    auto &I = *cast<Instruction>(U.getUser());
    if (auto *Store = dyn_cast<StoreInst>(&I))
      return U.getOperandNo() == StoreInst::getPointerOperandIndex()
                 ? visitWrite(*Store)
                 : Store == &ListEntry || (isa<AllocaInst>(Store->getPointerOperand()) &&
                                           visitHolder(*Store->getPointerOperand(), *Store));
    if (isa<GetElementPtrInst, PHINode, SelectInst>(I))
      Addresses.insert(&I);
    else if (isa<LoadInst>(I))
      Loads.insert(&I);
    else if (I.isLifetimeStartOrEnd())
      Copy.Obsolete.push_back(&I);
    else if (Argument *Inside = insideRegion(U))
      Addresses.insert(Inside), Copy.EntersRegion = true;
    else
      return isa<ICmpInst>(I) || (isa<PtrToIntInst>(I) && isOnlySubtracted(cast<PtrToIntInst>(I)));
    return true;
  }

  bool visitWrite(StoreInst &Store) {
    if (const auto *Known = dyn_cast<Constant>(Store.getValueOperand());
        Known && Known->isNullValue())
      return Clearings.push_back(&Store), true;
    const std::optional<Addition> Update = additionEndingIn(Store);
    if (!Update || Update->Load->getType() != Copy.element())
      return false;
    Copy.Updates.push_back(*Update);
    return true;
  }

  /// A region reaches a section's copy through the team's pointer variable.
  bool visitHolder(Value &Holder, const StoreInst &Filling) {
    for (Use &U : Holder.uses()) {
      auto &I = *cast<Instruction>(U.getUser());
      if (isa<LoadInst>(I) && I.getType()->isPointerTy())
        Addresses.insert(&I);
      else if (Argument *Inside = insideRegion(U); Inside && visitHolder(*Inside, Filling))
        Copy.EntersRegion = true;
      else if (&I != &Filling && !I.isLifetimeStartOrEnd())
        return false;
    }
    return true;
  }

  bool leadsNowhereElse(Value &Address) const {
    return !isa<PHINode, SelectInst>(Address) ||
           all_of(cast<User>(Address).operands(), [&](Value *Each) {
             return !Each->getType()->isPointerTy() || Addresses.contains(Each);
           });
  }

  /// Whether Store finds zero there anyway, because nothing can have been added yet.
  bool isInitialisation(const StoreInst &Store) const {
    Function &F = *Copy.Array->getFunction();
    auto Precedes = [&](const Instruction *I) {
      return I->getFunction() == &F && isPotentiallyReachable(I, &Store);
    };
    return Store.getFunction() == &F && !Precedes(&Reduce.call()) &&
           none_of(callsIn(F, isRegion), Precedes) &&
           none_of(Copy.Updates, [&](const Addition &Each) { return Precedes(Each.Store); });
  }

  SumCopy &Copy;
  const Reduction &Reduce;
  const StoreInst &ListEntry;
  SmallSetVector<Value *, 16> Addresses;
  SmallPtrSet<Instruction *, 4> Loads;
  SmallVector<StoreInst *> Clearings;
  bool IsKnown = true;
};

/// Empty unless Step is `original[i] += Array[i]`.
std::optional<SumCopy> copyAddedBy(const Addition &Step, AllocaInst &Array,
                                   const DominatorTree &Tree) {
  const auto *Sum = dyn_cast<BinaryOperator>(Step.Store->getValueOperand());
  auto *Total = Sum && Sum->isCommutative() && Sum->getOperand(0) == Step.Load
                    ? dyn_cast<LoadInst>(Sum->getOperand(1))
                    : nullptr;
  SmallVector<const Value *> Objects;
  if (Total && Total->hasOneUse())
    getUnderlyingObjects(Total->getPointerOperand(), Objects);
  if (Objects.size() != 1 || Objects.front() != &Array)
    return std::nullopt;
  Value *Original = Step.Store->getPointerOperand();
  if (auto *Cursor = dyn_cast<PHINode>(Original);
      Cursor && Cursor->getParent() == Step.Store->getParent())
    Original = Cursor->getIncomingValue(Cursor->getIncomingBlock(0) == Cursor->getParent());
  if (!all_of(Array.uses(), [&](const Use &U) {
        return cast<Instruction>(U.getUser())->isLifetimeStartOrEnd() ||
               Tree.dominates(Original, U);
      }))
    return std::nullopt;
  return SumCopy{&Array, Original, Step, Total};
}

} // namespace

bool SumCopy::isScattered() const {
  SmallSetVector<const Value *, 16> Sources;
  for (const Addition &Each : Updates)
    Sources.insert(Each.Store->getPointerOperand());
  // NOLINTNEXTLINE(modernize-loop-convert): the set grows.
  for (size_t Next = 0; Next < Sources.size(); ++Next) {
    const auto *I = dyn_cast<Instruction>(Sources[Next]);
    if (!I || isa<AllocaInst, PtrToIntInst>(I))
      continue;
    if (isa<CallBase>(I) || (isa<LoadInst>(I) && !isa<Argument>(I->getOperand(0))))
      return true;
    Sources.insert(I->value_op_begin(), I->value_op_end());
  }
  return false;
}

SmallVector<SumCopy, 1> sumCopiesOf(const Reduction &Reduce) {
  SmallVector<ListItem> Items = Reduce.items();
  // After a section of run-time length, the list has that length.
  erase_if(Items, [](const ListItem &Item) {
    return Operator::getOpcode(Item.Variable) == Instruction::IntToPtr;
  });
  const SmallVector<Addition, 1> Steps = additionsToOriginals(Reduce);
  if (Steps.size() != Items.size())
    return {};
  const DominatorTree Tree(*Reduce.call().getFunction());
  SmallVector<SumCopy, 1> Copies;
  for (const ListItem &Item : Items) {
    auto *Array = dyn_cast<AllocaInst>(Item.Variable);
    std::optional<SumCopy> Copy;
    for (const Addition &Step : Steps)
      if (Array && !Copy)
        Copy = copyAddedBy(Step, *Array, Tree);
    if (!Copy)
      return {};
    Copy->IsOnlyAddedTo = Walk(*Copy, Reduce, *Item.Entry).findsOnlyAdditions();
    Copies.push_back(std::move(*Copy));
  }
  return Copies;
}

} // namespace ferry
