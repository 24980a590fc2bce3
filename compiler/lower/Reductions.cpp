#include "compiler/lower/Reductions.h"

#include "compiler/lower/Accumulators.h"

using namespace llvm;

namespace ferry {
namespace {

using Method = ReductionPlan::Method;

Value *reduceLeague(const ReductionPlan &Plan, const Runtime &Library) {
  const Reduction &Reduce = Plan.Reduce;
  IRBuilder<> Builder(&Reduce.call());
  SmallVector<Value *> Arguments{Reduce.call().getFunction()->getArg(0), Reduce.list()};
  if (Plan.How == Method::Blocks)
    Arguments.append({Reduce.shuffle(), Reduce.warpCopy()});
  Arguments.append({Reduce.storeSlot(), Reduce.loadSlot(), Reduce.combineSlot()});
  if (Plan.How == Method::MainThreads)
    return Library.call(Builder, "__ferry_reduce_main_threads", Arguments);
  Arguments.push_back(Builder.getInt1(Plan.ClosesKernel));
  return Library.call(Builder, "__ferry_reduce_blocks", Arguments);
}

Value *takeTurns(const Reduction &Reduce, const Runtime &Library) {
  BasicBlock *Before = Reduce.call().getParent(), *Latch = Reduce.test()->getSuccessor(1);
  BasicBlock *Head = Before->splitBasicBlock(&Reduce.call(), "turn");
  BasicBlock *After = Latch->splitBasicBlock(Latch->getFirstInsertionPt(), "turns.end");
  IRBuilder<> Builder(&Reduce.call());
  PHINode *Turn = Builder.CreatePHI(Builder.getInt32Ty(), 2);
  Value *IsOurs = Library.call(Builder, "__ferry_has_turn", Turn);

  Builder.SetInsertPoint(Latch->getTerminator());
  Value *Next = Builder.CreateAdd(Turn, Builder.getInt32(1));
  Builder.CreateCondBr(Library.call(Builder, "__ferry_await_turn", Next), Head, After);
  Latch->back().eraseFromParent();
  Turn->addIncoming(Builder.getInt32(0), Before);
  Turn->addIncoming(Next, Latch);
  return IsOurs;
}

Value *updateOriginals(const ReductionPlan &Plan, const Runtime &Library) {
  if (Plan.How == Method::Turns && !Plan.Reduce.isOverLeague())
    return takeTurns(Plan.Reduce, Library);
  IRBuilder<> Builder(&Plan.Reduce.call());
  for_each(Plan.Additions, makeAtomic);
  if (Plan.How == Method::Turns) {
    Library.call(Builder, "__ferry_lock_originals");
    Builder.SetInsertPoint(Plan.Reduce.test()->getSuccessor(1)->getFirstInsertionPt());
    Library.call(Builder, "__ferry_unlock_originals");
  }
  return Builder.getInt32(1);
}

} // namespace

void lowerReduction(const ReductionPlan &Plan, const Runtime &Library) {
  if (Plan.How == Method::Threads)
    return;
  CallInst &Call = Plan.Reduce.call();
  Call.replaceAllUsesWith(Plan.Moves ? reduceLeague(Plan, Library)
                                     : updateOriginals(Plan, Library));
  Call.eraseFromParent();
}

} // namespace ferry
