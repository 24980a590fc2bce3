#include "passes/Reductions.h"

#include "passes/Calls.h"
#include "passes/Loops.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ferry {
namespace {

enum TeamsReduceOperand { List = 4, Shuffle, WarpCopy, StoreSlot, LoadSlot = 9, CombineSlot };

} // namespace

SmallVector<StoreInst *> listEntries(Function &F, const Value &List) {
  SmallVector<StoreInst *> Entries;
  for (Instruction &I : instructions(F))
    if (auto *Store = dyn_cast<StoreInst>(&I);
        Store && getUnderlyingObject(Store->getPointerOperand()) == getUnderlyingObject(&List))
      Entries.push_back(Store);
  return Entries;
}

SmallPtrSet<const BasicBlock *, 8> blocksThatCombine(Function &F) {
  SmallPtrSet<const BasicBlock *, 8> Found;
  DominatorTree Tree(F);
  // Clang emits `if (reduce(...) == 1)`.
  for (StringRef Name : {ParallelReduceName, TeamsReduceName})
    for (CallInst *Reduce : callsIn(F, Name)) {
      SmallVector<BasicBlock *> Blocks;
      Tree.getDescendants(Reduce->getParent()->getTerminator()->getSuccessor(0), Blocks);
      Found.insert(Blocks.begin(), Blocks.end());
    }
  return Found;
}

void unrollShortCopies(Function &F) {
  constexpr uint64_t MaxWords = 8;
  if (F.isDeclaration() || !F.getName().starts_with("_omp_reduction_inter_warp_copy"))
    return;
  DominatorTree Tree(F);
  for (Loop *L : LoopInfo(Tree)) {
    auto *Test = cast<ICmpInst>(cast<BranchInst>(L->getHeader()->getTerminator())->getCondition());
    if (cast<ConstantInt>(Test->getOperand(1))->getZExtValue() <= MaxWords)
      addLoopHint(*L, "llvm.loop.unroll.full");
  }
}

void lowerTeamsReduction(Function &Kernel, abi::Execution Mode, const Runtime &Library) {
  bool WholeBlock = Mode != abi::Execution::Forked;
  for (CallInst *Reduce : callsIn(Kernel, TeamsReduceName)) {
    SmallVector<Value *> Arguments{Kernel.getArg(0)};
    for (TeamsReduceOperand Operand : {List, Shuffle, WarpCopy, StoreSlot, LoadSlot, CombineSlot})
      if (WholeBlock || (Operand != Shuffle && Operand != WarpCopy))
        Arguments.push_back(Reduce->getArgOperand(Operand));
    IRBuilder<> Builder(Reduce);
    Reduce->replaceAllUsesWith(Library.call(
        Builder, WholeBlock ? "__ferry_reduce_blocks" : "__ferry_reduce_main_threads", Arguments));
    Reduce->eraseFromParent();
  }
}

} // namespace ferry
