#include "compiler/host/RunAhead.h"

#include "compiler/host/Relays.h"
#include "compiler/plan/Effects.h"
#include "compiler/reader/Launches.h"
#include "compiler/reader/RuntimeCalls.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

#include <list>

using namespace llvm;

namespace ferry {
namespace {

constexpr unsigned MostInstructionsToCopy = 4000;

using FunctionSet = SmallPtrSet<const Function *, 8>;
using InstructionSet = SmallSetVector<Instruction *, 8>;

bool isLaunch(const Instruction &I) {
  return isa<CallBase>(I) && roleOf(cast<CallBase>(I)) == Role::Launch;
}

bool callsOneOf(const Instruction &I, const FunctionSet &Callees) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return Call && !Call->isMustTailCall() && Callees.contains(Call->getCalledFunction());
}

bool callsOtherFile(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return Call && !Call->isMustTailCall() && !Call->hasOperandBundles() &&
         Call->getCalledFunction() && mayBeOffered(*Call->getCalledFunction());
}

/// The functions that launch, or call one that does, and that can be copied.
FunctionSet findLaunchers(Module &M) {
  FunctionSet Found;
  for (bool Grew = true; std::exchange(Grew, false);)
    for (const Function &F : M)
      if (!Found.contains(&F) && !F.isInterposable() && !F.isVarArg() && !F.hasOptNone() &&
          F.getInstructionCount() <= MostInstructionsToCopy &&
          none_of(F, std::mem_fn(&BasicBlock::hasAddressTaken)) &&
          any_of(instructions(F),
                 [&](const Instruction &I) { return isLaunch(I) || callsOneOf(I, Found); }))
        Grew = Found.insert(&F).second;
  return Found;
}

/// Of a plain access. Empty for any other instruction.
SmallVector<Value *, 2> addressesOf(Instruction &I) {
  if (I.isAtomic() || I.isVolatile())
    return {};
  if (auto *Copy = dyn_cast<MemTransferInst>(&I))
    return {Copy->getRawDest(), Copy->getRawSource()};
  if (auto *Fill = dyn_cast<MemSetInst>(&I))
    return {Fill->getRawDest()};
  Value *Address = getLoadStorePointerOperand(&I);
  return Address && Address->getType()->getPointerAddressSpace() == 0
             ? SmallVector<Value *, 2>{Address}
             : SmallVector<Value *, 2>();
}

bool couldTell(Instruction &I) {
  if (const auto *Call = dyn_cast<CallBase>(&I); Call && !isa<MemIntrinsic>(Call))
    return !isAssumeLikeIntrinsic(Call) && roleOf(*Call) != Role::Plumbing &&
           (Call->isInlineAsm() || !Call->doesNotAccessMemory() || Call->mayHaveSideEffects());
  return isa<ReturnInst, ResumeInst>(I) || (I.mayReadOrWriteMemory() && addressesOf(I).empty());
}

/// What one function needs. A *step* is a launch, or a call of a launcher's copy or of a relay.
class Rewriter {
public:
  Rewriter(Function &F, const FunctionSet &Launchers, bool IsCopy) : F(F), IsCopy(IsCopy) {
    DominatorTree Tree(F);
    LoopInfo Loops(Tree);
    for (Instruction &I : instructions(F))
      if (isLaunch(I) || callsOneOf(I, Launchers) || callsOtherFile(I))
        Candidates.insert(&I);
    for (Instruction *Step : Candidates)
      if (isLaunch(*Step))
        for (const Value *Array : argumentArraysOf(cast<CallBase>(*Step)))
          Unreachable.insert(Array);
    if (Candidates.empty())
      return;
    for (Loop *Each : Loops)
      findHostLoops(*Each);

    // A step that has no neighbour would gain nothing.
    if (IsCopy)
      Steps.set_union(follow(&F.getEntryBlock().front(), true));
    const auto IsSure = [](const Instruction *Step) { return !callsOtherFile(*Step); };
    for (Instruction *Step : Candidates)
      if (const InstructionSet Next = followStep(*Step, false);
          IsSure(Step) ? !Next.empty() || (IsCopy && ReachedEnd) : any_of(Next, IsSure))
        Steps.insert(Step);
    for (size_t Index = 0; Index < Steps.size(); ++Index)
      Steps.set_union(followStep(*Steps[Index], true));
  }

  const InstructionSet &steps() const { return Steps; }

  void apply(const DenseMap<Function *, Function *> &Copies) const {
    Module &M = *F.getParent();
    const auto Call = [&](AheadCall Which, Instruction *Before, ArrayRef<Value *> Arguments) {
      IRBuilder<> Builder(Before);
      auto *Type =
          FunctionType::get(Builder.getVoidTy(),
                            SmallVector<llvm::Type *>(Arguments.size(), Builder.getPtrTy()), false);
      Builder.CreateCall(M.getOrInsertFunction(nameOf(Which), Type), Arguments)->setDoesNotThrow();
    };
    for (Instruction *I : Waits)
      Call(AheadCall::CatchUp, I, {});
    for (Instruction *I : Accesses)
      for (Value *Address : reachableAddresses(*I))
        Call(AheadCall::Touch, I, Address);
    for (Instruction *I : Steps) {
      auto &Step = cast<CallBase>(*I);
      Function *Callee = Step.getCalledFunction();
      Step.setCalledFunction(isLaunch(Step) ? M.getOrInsertFunction(nameOf(AheadCall::Launch),
                                                                    Callee->getFunctionType(),
                                                                    Callee->getAttributes())
                                            : Copies.at(Callee));
    }
  }

private:
  /// A loop of the host's own work is waited for once, and then runs as fast as before.
  void findHostLoops(Loop &Outer) {
    if (any_of(Candidates, [&](const Instruction *Step) { return Outer.contains(Step); })) {
      for (Loop *Inner : Outer)
        findHostLoops(*Inner);
      return;
    }
    SmallVector<BasicBlock *> Entrances;
    copy_if(predecessors(Outer.getHeader()), std::back_inserter(Entrances),
            [&](BasicBlock *From) { return !Outer.contains(From); });
    if (Outer.getHeader()->isEHPad() ||
        !all_of(Entrances, [](BasicBlock *From) { return isa<BranchInst>(From->getTerminator()); }))
      return;
    BeforeLoops.insert(
        SplitBlockPredecessors(Outer.getHeader(), Entrances, ".host")->getTerminator());
  }

  SmallVector<Value *, 2> reachableAddresses(Instruction &I) const {
    SmallVector<Value *, 2> All = addressesOf(I);
    erase_if(All, [&](const Value *Address) {
      return all_of(objectsAt(Address), [&](const Value *Object) {
        return Unreachable.contains(Object) || isConstantObject(Object);
      });
    });
    return All;
  }

  InstructionSet followStep(Instruction &Step, bool Records) {
    ReachedEnd = false;
    return follow(Step.isTerminator() ? &cast<InvokeInst>(Step).getNormalDest()->front()
                                      : Step.getNextNode(),
                  Records);
  }

  /// Returns the steps that can be reached from Start before the program could tell.
  InstructionSet follow(Instruction *Start, bool Records) {
    InstructionSet Found, Starts;
    Starts.insert(Start);
    for (size_t Index = 0; Index < Starts.size(); ++Index)
      for (Instruction *I = Starts[Index]; I; I = I->getNextNode()) {
        if (Candidates.contains(I)) {
          Found.insert(I);
          break;
        }
        if (IsCopy && isa<ReturnInst>(I)) {
          ReachedEnd = true;
        } else if (couldTell(*I) || BeforeLoops.contains(I)) {
          if (Records)
            Waits.insert(I);
          break;
        }
        if (Records)
          Accesses.insert(I);
        if (I->isTerminator())
          for (BasicBlock *Next : successors(I))
            Starts.insert(&Next->front());
      }
    return Found;
  }

  Function &F;
  const bool IsCopy; ///< It may be entered, and may return, with kernels running.
  InstructionSet Candidates, BeforeLoops, Steps, Waits, Accesses;
  SmallPtrSet<const Value *, 16> Unreachable; ///< For any device.
  bool ReachedEnd = false;
};

} // namespace

void letHostRunAhead(Module &Host) {
  if (Host.getModuleFlag("openmp-device") || Host.getFunction(nameOf(AheadCall::Launch)) ||
      none_of(Host, [](const Function &F) {
        return F.isDeclaration() && any_of(F.users(), [](const User *U) {
                 return isa<Instruction>(U) && isLaunch(*cast<Instruction>(U));
               });
      }))
    return;
  const FunctionSet Launchers = findLaunchers(Host);
  std::list<Rewriter> All;
  for (Function &F : Host)
    if (!F.isDeclaration() && !F.hasOptNone() && any_of(instructions(F), [&](const Instruction &I) {
          return isLaunch(I) || callsOneOf(I, Launchers);
        }))
      All.emplace_back(F, Launchers, false);
  DenseMap<Function *, Function *> Copies;
  const auto CopyOf = [&](Function &Callee) {
    Function *&Copy = Copies[&Callee];
    if (Copy)
      return Copy;
    if (Callee.isDeclaration())
      return Copy = makeRelay(Callee);
    ValueToValueMapTy Twins;
    Copy = CloneFunction(&Callee, Twins);
    Copy->setName(Callee.getName() + ".ahead");
    Copy->setVisibility(GlobalValue::DefaultVisibility);
    Copy->setLinkage(GlobalValue::InternalLinkage);
    Copy->setComdat(nullptr);
    All.emplace_back(*Copy, Launchers, true);
    return Copy;
  };
  for (Function &F : Host)
    if (Launchers.contains(&F) && canOffer(F))
      offer(F, *CopyOf(F));
  for (const Rewriter &Each : All)
    for (Instruction *Step : Each.steps())
      if (!isLaunch(*Step))
        CopyOf(*cast<CallBase>(Step)->getCalledFunction());
  for (const Rewriter &Each : All)
    Each.apply(Copies);
}

} // namespace ferry
