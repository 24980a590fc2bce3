#include "compiler/plan/Repetition.h"

#include "compiler/ir/Variables.h"
#include "compiler/plan/Effects.h"
#include "compiler/plan/PointerUses.h"
#include "compiler/plan/Reductions.h"
#include "compiler/plan/SharedMemory.h"
#include "compiler/reader/Regions.h"
#include "compiler/reader/RuntimeCalls.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ferry {
namespace {

bool startsRegion(const Instruction &I) { return isa<CallBase>(I) && isRegion(cast<CallBase>(I)); }

/// Whether the regions would behave the same with a copy for each thread.
bool regionsOnlyRead(const AllocaInst &Local) {
  const PointerUses InRegions = findUses(Local, [&](const Instruction &I) {
    return I.getFunction() == Local.getFunction() && !startsRegion(I) &&
           (isa<LoadInst>(I) || !I.getType()->isPointerTy());
  });
  return !findUses(Local).Escapes && InRegions.onlyReads() && !InRegions.IsCompared;
}

bool isUsedAfter(const Instruction &I, const GuardedRun &Run) {
  return any_of(I.users(), [&](const User *U) {
    const auto *Next = cast<Instruction>(U);
    return Next->getParent() != I.getParent() || isa<PHINode>(Next) || Run.Last->comesBefore(Next);
  });
}

class Planner {
public:
  explicit Planner(Function &Kernel) : Kernel(Kernel) {}

  RepetitionPlan run(uint64_t SharedBudget) {
    for (AllocaInst *Local : localsOf(Kernel))
      if (regionsOnlyRead(*Local))
        Private.insert(Local);
    for (size_t Before = Private.size() + 1;
         std::exchange(Before, Private.size()) != Private.size();)
      for_each(instructions(Kernel), [&](const Instruction &I) { shareWhatNeedsIt(I); });
    copy_if(localsOf(Kernel), std::back_inserter(Plan.Shared),
            [&](AllocaInst *Local) { return !Private.contains(Local); });
    for (Instruction &I : instructions(Kernel))
      Kinds[&I] = classify(I);
    for_each(Kernel, [&](BasicBlock &Block) { findRuns(Block); });
    if (const Verdict Found = check(SharedBudget); !Found)
      return {Found};
    placeBarriers();
    return Plan;
  }

private:
  enum class Kind : uint8_t {
    Computes,
    WritesOwn, ///< To a private variable.
    Reads,     ///< From memory that the team shares, while no other team writes to it.
    ReadsAndWritesOwn,
    Guarded,
    Region
  };
  /// What may have happened since the last barrier.
  enum Pending : uint8_t { OthersRead = 1, SomeWrote = 2 };

  bool isPrivate(const Value *Address) const {
    return all_of(objectsAt(Address), [&](const Value *Each) { return Private.contains(Each); });
  }

  /// Threads that loaded at different times from what another team writes might go separate ways.
  bool isSteady(const Value *Object) {
    const Argument *Parameter = parameterBehind(*Object);
    if (!Parameter)
      return isa<AllocaInst>(Object) || isConstantObject(Object);
    if (!IsOnlyRead.contains(Parameter))
      IsOnlyRead[Parameter] = isOnlyRead(*Parameter);
    return IsOnlyRead[Parameter];
  }

  Kind classify(const Instruction &I) {
    if (startsRegion(I))
      return Kind::Region;
    const std::optional<Touches> All = Known.of(I);
    if (!All)
      return Kind::Guarded;
    bool Reads = false, Writes = false;
    for (const Touch &Each : *All)
      if (isPrivate(Each.Address))
        Writes |= Each.Writes;
      else if (Each.Writes || !all_of(objectsAt(Each.Address),
                                      [&](const Value *Object) { return isSteady(Object); }))
        return Kind::Guarded;
      else
        Reads = true;
    return Reads ? (Writes ? Kind::ReadsAndWritesOwn : Kind::Reads)
                 : (Writes ? Kind::WritesOwn : Kind::Computes);
  }

  /// A variable cannot be private if one thread alone writes to it, or if its address goes where
  /// objectsAt cannot follow.
  void shareWhatNeedsIt(const Instruction &I) {
    const auto Share = [&](const Value *Address) {
      for (const Value *Object : objectsAt(Address))
        Private.erase(Object);
    };
    const std::optional<Touches> All = Known.of(I);
    if (startsRegion(I))
      return;
    if (!All || (isa<CallBase>(I) && I.getType()->isPointerTy())) {
      for (const Value *Operand : I.operands())
        if (Operand->getType()->isPointerTy())
          Share(Operand);
    } else if (classify(I) == Kind::Guarded) {
      for (const Touch &Each : *All)
        if (Each.Writes)
          Share(Each.Address);
    } else if (I.getType()->isPointerTy() && !isPrivate(&I)) {
      Share(&I);
    }
  }

  bool mayJoinRun(const Instruction &I) const {
    const Kind Does = Kinds.at(&I);
    return Does == Kind::Guarded ||
           ((Does == Kind::Computes || Does == Kind::Reads) && !isa<AllocaInst>(I) &&
            !I.isTerminator() && !I.isLifetimeStartOrEnd() &&
            !(I.getType()->isPointerTy() && isPrivate(&I)));
  }

  void findRuns(BasicBlock &Block) {
    const size_t Earlier = Plan.Runs.size();
    for (bool IsOpen = false; Instruction &I : Block) {
      IsOpen &= mayJoinRun(I);
      if (Kinds.at(&I) != Kind::Guarded)
        continue;
      if (!std::exchange(IsOpen, true))
        Plan.Runs.push_back({&I});
      Plan.Runs.back().Last = &I;
    }
    for (GuardedRun &Run : drop_begin(Plan.Runs, Earlier)) {
      // What only the run needs joins it, which may save a barrier.
      for (Instruction *Before = Run.First->getPrevNode();
           Before && !RunOf.contains(Before) && mayJoinRun(*Before) && !isa<PHINode>(Before) &&
           !isUsedAfter(*Before, Run);
           Before = Before->getPrevNode())
        Run.First = Before;
      for (Instruction &I :
           make_range(Run.First->getIterator(), std::next(Run.Last->getIterator()))) {
        RunOf[&I] = &Run - Plan.Runs.begin();
        if (isUsedAfter(I, Run))
          Run.Results.push_back(&I);
      }
    }
  }

  Verdict checkGuarded(const Instruction &I, const LoopInfo &Loops) const {
    const auto *Call = dyn_cast<CallBase>(&I);
    if (Call && roleOf(*Call) != Role::ReduceLeague && reaches(*Call, isConstructCall))
      return Verdict::no("the team's code has constructs of its own");
    if (isa<UnreachableInst>(I.getParent()->getTerminator()))
      return Verdict::no("the team's code may stop the kernel");
    const Loop *Around = Loops.getLoopFor(I.getParent());
    if (Around && none_of(Around->blocks(),
                          [](const BasicBlock *Block) { return any_of(*Block, startsRegion); }))
      return Verdict::no("a loop of the team's code is for one thread");
    return Verdict::yes();
  }

  Verdict check(uint64_t SharedBudget) const {
    if (teamCodeReaches(Kernel, mayFork))
      return Verdict::no("a function that the team calls may start a region");
    if (!all_of(localsOf(Kernel), std::mem_fn(&AllocaInst::isStaticAlloca)))
      return Verdict::no("the team has an array of variable length");
    if (!all_of(Reduction::in(Kernel),
                [](const Reduction &Each) { return Each.isOverLeague() && canMoveValues(Each); }))
      return Verdict::no("a reduction's values cannot be moved");
    const DominatorTree Tree(Kernel);
    const LoopInfo Loops(Tree);
    for (const Instruction &I : instructions(Kernel))
      if (const Verdict Found =
              Kinds.at(&I) == Kind::Guarded ? checkGuarded(I, Loops) : Verdict::yes();
          !Found)
        return Found;

    uint64_t Bytes = 0;
    for (const GuardedRun &Run : Plan.Runs)
      for (const Instruction *Result : Run.Results)
        Bytes += alignTo(Kernel.getParent()->getDataLayout().getTypeAllocSize(Result->getType()),
                         TeamArrayAlignment);
    for (const AllocaInst *Local : Plan.Shared) {
      if (Local->getAlign() > StrictestSharedAlignment)
        return Verdict::no("a variable of the team is aligned too strictly for shared memory");
      Bytes = alignTo(Bytes, sharedAlignmentOf(*Local)) + sizeOf(*Local);
    }
    return Bytes <= SharedBudget ? Verdict::yes()
                                 : Verdict::no("the team's variables do not fit in shared memory");
  }

  /// Returns what is pending after I.
  uint8_t pass(Instruction &I, uint8_t Before) {
    const auto Await = [&](uint8_t Conflicts) {
      if (Before & Conflicts)
        Barriers.insert(&I);
      return Barriers.contains(&I) ? 0 : Before;
    };
    if (const auto Place = RunOf.find(&I); Place != RunOf.end()) {
      const GuardedRun &Run = Plan.Runs[Place->second];
      if (&I != Run.First)
        return Before;
      Await(OthersRead);
      return Run.Results.empty() ? SomeWrote : OthersRead;
    }
    const Kind Does = Kinds.at(&I);
    if (Does == Kind::Region)
      return Await(OthersRead | SomeWrote) | OthersRead | SomeWrote;
    return Does == Kind::Reads || Does == Kind::ReadsAndWritesOwn ? Await(SomeWrote) | OthersRead
                                                                  : Before;
  }

  void placeBarriers() {
    DenseMap<const BasicBlock *, uint8_t> AtStart;
    for (bool Changed = true; std::exchange(Changed, false);)
      for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&Kernel)) {
        uint8_t Now = AtStart.lookup(Block);
        for (Instruction &I : *Block)
          Now = pass(I, Now);
        for (const BasicBlock *Next : successors(Block)) {
          Changed |= (Now & ~AtStart[Next]) != 0;
          AtStart[Next] |= Now;
        }
      }
    Plan.AfterBarrier.assign(Barriers.begin(), Barriers.end());
  }

  Function &Kernel;
  RepetitionPlan Plan;
  Effects Known;
  SmallPtrSet<const Value *, 16> Private;
  DenseMap<const Argument *, bool> IsOnlyRead;
  DenseMap<const Instruction *, Kind> Kinds;
  DenseMap<const Instruction *, size_t> RunOf;
  SmallSetVector<Instruction *, 8> Barriers;
};

} // namespace

RepetitionPlan planRepetition(Function &Kernel, uint64_t SharedBudget) {
  return Planner(Kernel).run(SharedBudget);
}

} // namespace ferry
