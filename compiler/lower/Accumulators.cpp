#include "compiler/lower/Accumulators.h"

#include "compiler/lower/Reductions.h"
#include "compiler/lower/Regions.h"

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

/// Whether two values of one basic block are the same, if nothing is stored between them.
bool isSame(const Value *A, const Value *B) {
  const auto *First = dyn_cast<Instruction>(A), *Second = dyn_cast<Instruction>(B);
  if (A == B || !First || !Second)
    return A == B;
  if (isa<PHINode, CallBase, AllocaInst>(First) || First->mayHaveSideEffects() ||
      !First->isSameOperationAs(Second) || First->getParent() != Second->getParent())
    return false;
  if (Second->comesBefore(First))
    std::swap(First, Second);
  return none_of(make_range(First->getIterator(), Second->getIterator()),
                 [](const Instruction &I) { return I.mayWriteToMemory(); }) &&
         all_of(zip(First->operands(), Second->operands()),
                [](auto Pair) { return isSame(std::get<0>(Pair), std::get<1>(Pair)); });
}

bool pointsOnlyInto(const Value &Address, const AllocaInst &Array) {
  SmallVector<const Value *> Objects;
  getUnderlyingObjects(&Address, Objects, nullptr, /*MaxLookup=*/0);
  return Objects.size() == 1 && Objects.front() == &Array;
}

bool startsLoop(const CallBase &Call) {
  return calleeName(Call).contains("_static_init_") || calleeName(Call).contains("dispatch_init");
}

bool storesZero(const StoreInst &Store) {
  const auto *Number = dyn_cast<ConstantInt>(Store.getValueOperand());
  return Number && Number->isZero();
}

/// `*p = *p + Amount` or `*p = *p - Amount`, with no other use of the old or the new value.
struct Update {
  LoadInst *Load;
  BinaryOperator *Sum;
  StoreInst *Store;

  static std::optional<Update> endingIn(StoreInst &Store) {
    auto *Sum = dyn_cast<BinaryOperator>(Store.getValueOperand());
    if (!Sum || !Sum->hasOneUse() || !Store.isSimple() ||
        !(Sum->getType()->isIntegerTy(32) || Sum->getType()->isIntegerTy(64)) ||
        !(Sum->getOpcode() == Instruction::Add || Sum->getOpcode() == Instruction::Sub))
      return std::nullopt;
    auto *Load = dyn_cast<LoadInst>(Sum->getOperand(0));
    if (!Load || !Load->hasOneUse() || Load->getParent() != Store.getParent() ||
        !isSame(Load->getPointerOperand(), Store.getPointerOperand()) ||
        any_of(make_range(Load->getIterator(), Store.getIterator()),
               [](const Instruction &I) { return I.mayWriteToMemory(); }))
      return std::nullopt;
    return Update{Load, Sum, &Store};
  }

  void makeAtomic() const {
    IRBuilder<> Builder(Store);
    Value *Amount = Sum->getOperand(1);
    if (Sum->getOpcode() == Instruction::Sub)
      Amount = Builder.CreateNeg(Amount);
    Builder.CreateAtomicRMW(AtomicRMWInst::Add, Store->getPointerOperand(), Amount,
                            Store->getAlign(), AtomicOrdering::Monotonic);
    erase();
  }

  void erase() const {
    Store->eraseFromParent();
    Sum->eraseFromParent();
    Load->eraseFromParent();
  }
};

/// One reduce call, with everything that touches its arrays.
class Reduction {
public:
  explicit Reduction(CallInst &Reduce)
      : Reduce(Reduce), F(*Reduce.getFunction()), Tree(F),
        OverLeague(calleeName(Reduce) == TeamsReduceName), Combining(blocksThatCombine(F)) {}

  bool qualifies() {
    if (LoopInfo(Tree).getLoopFor(Reduce.getParent())) // The arrays would need clearing again.
      return false;
    if (callsIn(F, startsLoop).size() != 1) // The shape in which sharing is known to pay.
      return false;
    uint64_t Total = 0;
    for (StoreInst *Entry : listEntries(F, *reductionList(Reduce))) {
      auto *Array = dyn_cast<AllocaInst>(Entry->getValueOperand()->stripPointerCasts());
      if (!Array || !Array->isStaticAlloca() || !isAccumulator(*Array, *Entry))
        return false;
      Arrays.push_back(Array);
      Total += bytesOf(*Array);
    }
    return Total <= MaxBytes &&
           any_of(Arrays, [&](const AllocaInst *Array) { return bytesOf(*Array) >= MinBytes; });
  }

  void rewrite(const Runtime &Library) {
    for (const Update &U : Updates)
      U.makeAtomic();
    if (OverLeague)
      for (auto [Array, Step] : zip(Arrays, Steps))
        flushTogether(*Array, Step, Library);
    for (Instruction *I : Obsolete)
      I->eraseFromParent();
    IRBuilder<> Builder(startOfCode(F));
    Value *WholeBlock = Builder.getInt1(OverLeague);
    for (AllocaInst *Array : Arrays) {
      Constant *Shared =
          createShared(*F.getParent(), Array->getAllocatedType(), Align(8), "ferry_accumulator");
      Library.call(Builder, "__ferry_clear_accumulator",
                   {Shared, Builder.getInt32(bytesOf(*Array)), WholeBlock});
      Array->replaceAllUsesWith(Shared);
    }
    Builder.SetInsertPoint(&Reduce);
    Reduce.replaceAllUsesWith(Library.call(Builder, "__ferry_close_accumulators", WholeBlock));
    Reduce.eraseFromParent();
  }

private:
  uint64_t bytesOf(const AllocaInst &Array) const {
    return F.getParent()->getDataLayout().getTypeAllocSize(Array.getAllocatedType());
  }

  /// Every block adds its copy to the original, all threads at once, in place of Clang's loop.
  void flushTogether(AllocaInst &Array, const Update &Step, const Runtime &Library) const {
    IRBuilder<> Builder(Step.Store);
    Value *Original = Step.Store->getPointerOperand();
    if (auto *Cursor = dyn_cast<PHINode>(Original);
        Cursor && Combining.contains(Cursor->getParent())) {
      unsigned Entry = Tree.dominates(Cursor->getParent(), Cursor->getIncomingBlock(0));
      Builder.SetInsertPoint(Cursor->getIncomingBlock(Entry)->getTerminator());
      Original = Cursor->getIncomingValue(Entry);
    }
    Library.call(Builder,
                 "__ferry_flush_accumulator_" +
                     std::to_string(Step.Sum->getType()->getIntegerBitWidth()),
                 {Original, &Array, Builder.getInt32(bytesOf(Array))});
    Step.erase();
  }

  /// Whether Store finds zero there anyway, because nothing can have been added yet.
  bool isInitialisation(const StoreInst &Store, ArrayRef<Update> Own) const {
    auto Precedes = [&](const Instruction *I) {
      return isPotentiallyReachable(I, &Store, nullptr, &Tree);
    };
    return !Precedes(&Reduce) && none_of(callsIn(F, isRegion), Precedes) &&
           none_of(Own, [&](const Update &U) { return Precedes(U.Store); });
  }

  bool isAccumulator(AllocaInst &Array, const StoreInst &ListEntry) {
    SmallSetVector<Value *, 16> Addresses;
    SmallSetVector<LoadInst *, 4> Loads;
    SmallVector<Update> Own;
    SmallVector<StoreInst *> Clearings;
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
          Obsolete.push_back(&I);
        else if (IsTarget && storesZero(*Store))
          Clearings.push_back(Store);
        else if (auto Found = IsTarget ? Update::endingIn(*Store) : std::nullopt)
          Own.push_back(*Found);
        else if (IsTarget || !(&I == &ListEntry || isa<ICmpInst>(I) || isHandedToRegion()))
          return false;
      }
    if (!all_of(Addresses, [&](Value *Address) { return pointsOnlyInto(*Address, Array); }) ||
        !all_of(Clearings, [&](StoreInst *Store) { return isInitialisation(*Store, Own); }))
      return false;
    append_range(Obsolete, Clearings);
    for (const Update &U : Own)
      Loads.remove(U.Load);
    append_range(Updates, Own);
    return Loads.size() == 1 && isAddedToOriginal(*Loads[0], Own);
  }

  /// In a kernel with regions, the team's copy is only a link between two of Clang's reductions.
  bool isHandedToRegion() const { return OverLeague && !callsIn(F, isRegion).empty(); }

  /// Whether Load is the step `original[i] += copy[i]` of a `+` reduction.
  bool isAddedToOriginal(LoadInst &Load, ArrayRef<Update> Own) {
    if (!Combining.contains(Load.getParent()) || !Load.hasOneUse() ||
        !Load.user_back()->hasOneUse())
      return false;
    auto *Store = dyn_cast<StoreInst>(Load.user_back()->user_back());
    std::optional<Update> Step = Store ? Update::endingIn(*Store) : std::nullopt;
    if (!Step || Step->Sum->getOpcode() != Instruction::Add || Step->Sum->getOperand(1) != &Load)
      return false;
    Steps.push_back(*Step);
    return all_of(Own, [&](const Update &U) { return U.Sum->getType() == Load.getType(); });
  }

  CallInst &Reduce;
  Function &F;
  DominatorTree Tree;
  bool OverLeague;
  BlockSet Combining;
  SmallVector<AllocaInst *> Arrays;
  SmallVector<Update> Updates;
  SmallVector<Update> Steps; ///< For each array, the one that adds it to its original.
  SmallVector<Instruction *> Obsolete;
};

bool tryToShare(Function &F, StringRef ReduceName, const Runtime &Library) {
  CallList Calls = callsIn(F, ReduceName);
  if (Calls.size() != 1)
    return false;
  Reduction Candidate(*Calls.front());
  if (!Candidate.qualifies())
    return false;
  Candidate.rewrite(Library);
  return true;
}

} // namespace

bool shareAccumulators(Function &Kernel, const Runtime &Library) {
  for (CallInst *Region : callsIn(Kernel, isRegion))
    tryToShare(*Region->getCalledFunction(), ParallelReduceName, Library);
  return tryToShare(Kernel, TeamsReduceName, Library);
}

} // namespace ferry
