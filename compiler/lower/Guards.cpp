#include "compiler/lower/Guards.h"

#include "compiler/ir/Variables.h"
#include "compiler/lower/Locals.h"

#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace ferry {
namespace {

void guard(const GuardedRun &Run, const Runtime &Library) {
  BasicBlock *Head = Run.First->getParent();
  BasicBlock *Alone = Head->splitBasicBlock(Run.First, "team.guarded");
  BasicBlock *Rest = Alone->splitBasicBlock(Run.Last->getNextNode(), "team.rest");
  IRBuilder<> Builder(Head->getTerminator());
  Builder.CreateCondBr(Library.call(Builder, "__ferry_is_main_thread"), Alone, Rest);
  Head->back().eraseFromParent();
  if (Run.Results.empty())
    return;

  Builder.SetInsertPoint(&Rest->front());
  Library.call(Builder, "__ferry_sync_block");
  Module &M = *Head->getModule();
  for (Instruction *Result : Run.Results) {
    Type *Kind = Result->getType();
    Constant *Slot =
        createShared(M, Kind, M.getDataLayout().getPrefTypeAlign(Kind), "ferry_result");
    Result->replaceUsesOutsideBlock(Builder.CreateLoad(Kind, Slot), Alone);
    IRBuilder<>(Alone->getTerminator()).CreateStore(Result, Slot);
  }
}

} // namespace

void addGuards(const RepetitionPlan &Plan, const Runtime &Library) {
  for (Instruction *Next : Plan.AfterBarrier) {
    IRBuilder<> Builder(Next);
    Library.call(Builder, "__ferry_sync_block");
  }
  for (const GuardedRun &Run : Plan.Runs)
    guard(Run, Library);
  for (AllocaInst *Local : Plan.Shared)
    moveToSharedMemory(*Local, sizeOf(*Local));
}

} // namespace ferry
