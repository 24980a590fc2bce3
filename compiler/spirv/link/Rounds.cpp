#include "compiler/spirv/link/Rounds.h"

#include "abi/SpirvDevice.h"
#include "compiler/ir/Resumption.h"
#include "compiler/spirv/link/Callers.h"
#include "compiler/spirv/link/Support.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace ferry {
namespace {

bool hasCall(const Loop &L, StringRef PartOfName) {
  return any_of(L.blocks(), [&](const BasicBlock *Block) {
    return any_of(*Block, [&](const Instruction &I) {
      return isa<CallBase>(I) && calleeName(cast<CallBase>(I)).contains(PartOfName);
    });
  });
}

/// Whether I looks at one place again and again. An update by compare-and-swap does not count, as
/// it expects a new value each time and never waits for a thread that stands still.
bool polls(const Instruction &I, const Loop &L) {
  if (const auto *Load = dyn_cast<LoadInst>(&I))
    return !Load->isSimple() || hasCall(L, "__spirv_MemoryBarrier");
  if (const auto *Update = dyn_cast<AtomicRMWInst>(&I))
    return Update->getOperation() != AtomicRMWInst::Add ||
           PatternMatch::match(Update->getValOperand(), PatternMatch::m_Zero());
  const auto *Exchange = dyn_cast<AtomicCmpXchgInst>(&I);
  return Exchange && L.isLoopInvariant(Exchange->getCompareOperand());
}

bool spins(const Loop &L) {
  SmallVector<BasicBlock *> Exiting;
  L.getExitingBlocks(Exiting);
  SetVector<const Instruction *> Deciding;
  for (BasicBlock *Block : Exiting)
    Deciding.insert(Block->getTerminator());
  for (size_t Next = 0; Next < Deciding.size(); ++Next) {
    const Instruction &I = *Deciding[Next];
    if (polls(I, L))
      return true;
    if (I.mayReadFromMemory())
      continue;
    for (const Value *Operand : I.operands())
      if (const auto *Source = dyn_cast<Instruction>(Operand); Source && L.contains(Source))
        Deciding.insert(Source);
  }
  return false;
}

void waitInSpinLoops(Function &F) {
  DominatorTree Tree(F);
  LoopInfo Loops(Tree);
  for (Loop *L : Loops.getLoopsInPreorder()) {
    if (hasCall(*L, WaitName) || !spins(*L))
      continue;
    SmallVector<BasicBlock *> Latches;
    L->getLoopLatches(Latches);
    IRBuilder<> Builder(
        SplitBlockPredecessors(L->getHeader(), Latches, "", &Tree, &Loops)->getTerminator());
    callSupport(Builder, Builder.getInt32Ty(), WaitName, Builder.getInt32(abi::WaitOneRound));
  }
}

class RoundLoop {
public:
  explicit RoundLoop(Function &Kernel) : Kernel(Kernel), Builder(Kernel.getContext()) {}

  void build() {
    CallList Waits = callsIn(Kernel, WaitName);
    SmallVector<ReturnInst *> Returns = instructionsOf<ReturnInst>(Kernel);
    buildSkeleton();
    for (auto [Index, Wait] : enumerate(Waits))
      addWait(*Wait, Builder.getInt32(FirstWait + Index));
    for (ReturnInst *Return : Returns)
      suspend(*Return, Builder.getInt32(Nowhere), Builder.getInt32(abi::WaitForEnd));
    spillAcrossResumptions(Kernel);
  }

private:
  enum Place : uint32_t { Nowhere, Start, FirstWait };

  BasicBlock *createBlock() { return BasicBlock::Create(Kernel.getContext(), "", &Kernel); }
  ConstantInt *constant(abi::Verdict Value) { return Builder.getInt32(to_underlying(Value)); }

  /// What comes before this stays outside the loop, where it needs no spilling.
  Instruction &endOfPrologue() {
    return *find_if(Kernel.getEntryBlock(), [](Instruction &I) {
      return I.isTerminator() || (isa<CallInst>(I) && calleeName(cast<CallInst>(I)) == WaitName);
    });
  }

  void buildSkeleton() {
    Type *Word = Builder.getInt32Ty();
    BasicBlock &Entry = Kernel.getEntryBlock();
    BasicBlock *Code = Entry.splitBasicBlock(&endOfPrologue());
    BasicBlock *Top = createBlock(), *Exit = createBlock();
    Meet = createBlock();
    Entry.getTerminator()->setSuccessor(0, Top);

    Builder.SetInsertPoint(Meet);
    NextPlace = Builder.CreatePHI(Word, 0);
    NextWait = Builder.CreatePHI(Word, 0);
    Value *NextVerdict = callSupport(Builder, Word, "__ferry_hold_round", NextWait);
    Builder.CreateCondBr(Builder.CreateICmpEQ(NextVerdict, constant(abi::Verdict::End)), Exit, Top);
    Builder.SetInsertPoint(Exit);
    Builder.CreateRetVoid();

    Builder.SetInsertPoint(Top);
    auto Carry = [&](Value *First, Value *Next) {
      PHINode *Phi = Builder.CreatePHI(Word, 2);
      Phi->addIncoming(First, &Entry);
      Phi->addIncoming(Next, Meet);
      return Phi;
    };
    PHINode *Where = Carry(Builder.getInt32(Start), NextPlace);
    NextPlace->addIncoming(Where, Top);
    NextWait->addIncoming(Carry(Builder.getInt32(abi::WaitOneRound), NextWait), Top);
    Verdict = Carry(constant(abi::Verdict::Go), NextVerdict);
    Value *Stays = Builder.CreateICmpEQ(Verdict, constant(abi::Verdict::Stay));
    Resume =
        Builder.CreateSwitch(Builder.CreateSelect(Stays, Builder.getInt32(Nowhere), Where), Meet);
    Resume->addCase(Builder.getInt32(Start), Code);
  }

  /// Replaces Terminator by a jump to the barrier.
  void suspend(Instruction &Terminator, Value *Where, Value *What) {
    NextPlace->addIncoming(Where, Terminator.getParent());
    NextWait->addIncoming(What, Terminator.getParent());
    ReplaceInstWithInst(&Terminator, BranchInst::Create(Meet));
  }

  void addWait(CallInst &Wait, ConstantInt *Where) {
    BasicBlock *Before = Wait.getParent(), *After = Before->splitBasicBlock(&Wait);
    Resume->addCase(Where, After);
    suspend(*Before->getTerminator(), Where, Wait.getArgOperand(0));
    // Verdict changes with each round, so this wait's needs a name of its own.
    replace(Wait, new FreezeInst(Verdict, "", After->begin()));
  }

  Function &Kernel;
  IRBuilder<> Builder;
  BasicBlock *Meet = nullptr;
  PHINode *NextPlace = nullptr;
  PHINode *NextWait = nullptr;
  PHINode *Verdict = nullptr;
  SwitchInst *Resume = nullptr;
};

} // namespace

void waitInSpinLoops(Module &M) {
  for (Function &F : M)
    if (!F.isDeclaration())
      waitInSpinLoops(F);
}

Error buildRounds(Module &M) {
  FunctionSet Waiting = functionsThatNeed(M, WaitName), Recursive = recursiveFunctions(M);
  for (Function &F : M)
    if (Waiting.contains(&F) && Recursive.contains(&F))
      return refuse(F, "is recursive, and may wait for other threads: in a parallel region, a "
                       "barrier, a lock, a polling loop or malloc. Move that out of the recursion");
  for (Function &F : M)
    if (Waiting.contains(&F) && isSpirvKernel(F))
      RoundLoop(F).build();
  return Error::success();
}

} // namespace ferry
