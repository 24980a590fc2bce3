#include "compiler/lower/Allocated.h"

#include "compiler/driver/PluginProtocol.h"
#include "compiler/ir/Calls.h"
#include "compiler/ir/Variables.h"
#include "compiler/plan/PointerUses.h"

#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace ferry {
namespace {

bool isMark(const CallBase &Call) {
  StringRef Text;
  return Call.getIntrinsicID() == Intrinsic::var_annotation &&
         getConstantStringInfo(Call.getArgOperand(1), Text) && Text == abi::AllocatedMark;
}

/// A jump may pass the declaration, so the uses find the variable by a pointer.
void realign(AllocaInst &Local, Instruction &Declaration, const Runtime &Library) {
  Function &F = *Local.getFunction();
  AllocaInst *Home = createLocal(F, Local.getType());
  for (Use &Each : make_early_inc_range(Local.uses())) {
    auto *User = cast<Instruction>(Each.getUser());
    if (const auto *Merge = dyn_cast<PHINode>(User))
      User = Merge->getIncomingBlock(Each)->getTerminator();
    if (User->isLifetimeStartOrEnd())
      User->eraseFromParent();
    else
      Each = IRBuilder<>(User).CreateLoad(Local.getType(), Home);
  }
  IRBuilder<>(Local.isStaticAlloca() ? startOfCode(F) : Local.getNextNode())
      .CreateStore(&Local, Home);

  IRBuilder<> Builder(&Declaration);
  Type *Size = Builder.getInt64Ty();
  Value *Bytes = Builder.CreateMul(
      Builder.CreateZExt(Local.getArraySize(), Size),
      Builder.getInt64(F.getParent()->getDataLayout().getTypeAllocSize(Local.getAllocatedType())));
  Value *Mask =
      Library.call(Builder, "__ferry_allocated_mask", Builder.getInt64(Local.getAlign().value()));
  AllocaInst *Room = Builder.CreateAlloca(Builder.getInt8Ty(), Builder.CreateAdd(Bytes, Mask));
  Value *Gap = Builder.CreateAnd(Builder.CreateNeg(Builder.CreatePtrToInt(Room, Size)), Mask);
  Builder.CreateStore(Builder.CreatePtrAdd(Room, Gap), Home);
}

} // namespace

void alignAllocatedVariables(Function &F, const Runtime &Library) {
  for (CallInst *Mark : callsIn(F, isMark)) {
    auto *Local = dyn_cast<AllocaInst>(Mark->getArgOperand(0)->stripPointerCasts());
    Mark->setArgOperand(0, PoisonValue::get(Mark->getArgOperand(0)->getType()));
    if (Local && findUses(*Local).Escapes)
      realign(*Local, *Mark, Library);
    Mark->eraseFromParent();
  }
}

} // namespace ferry
