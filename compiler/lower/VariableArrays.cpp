#include "compiler/lower/VariableArrays.h"

#include "compiler/ir/Calls.h"

#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ferry {
namespace {

constexpr uint64_t RoomBytes = 1024;

/// Unlike an array, such a block outlives its scope, so a loop may pile them up.
bool isCallToAlloca(const AllocaInst *Local) {
  return Local->getAllocatedType()->isIntegerTy(8) && Local->getAlign() > 1;
}

/// The array lives until the thread comes here again, or returns.
void place(AllocaInst &Array, const Runtime &Library) {
  Function &F = *Array.getFunction();
  AllocaInst *Block = createLocal(F, Array.getType());
  IRBuilder<> Builder(startOfCode(F));
  Builder.CreateStore(Constant::getNullValue(Array.getType()), Block);
  Library.callOnReturn(F, "__ferry_drop_array", Block);

  Builder.SetInsertPoint(&Array);
  uint64_t ElementBytes = F.getParent()->getDataLayout().getTypeAllocSize(Array.getAllocatedType());
  Value *Bytes = Builder.CreateMul(Builder.CreateZExt(Array.getArraySize(), Builder.getInt64Ty()),
                                   Builder.getInt64(ElementBytes));
  Array.replaceAllUsesWith(
      Library.call(Builder, "__ferry_place_array",
                   {Block, createLocalBytes(F, RoomBytes), Builder.getInt64(RoomBytes), Bytes}));
}

} // namespace

void placeVariableArrays(Function &F, const Runtime &Library) {
  SmallVector<AllocaInst *> Arrays;
  for (Instruction &I : instructions(F))
    if (auto *Local = dyn_cast<AllocaInst>(&I); Local && !isa<Constant>(Local->getArraySize()))
      Arrays.push_back(Local);
  if (any_of(Arrays, isCallToAlloca))
    return;
  for (AllocaInst *Array : Arrays) {
    if (!Array->use_empty())
      place(*Array, Library);
    Array->eraseFromParent();
  }
  for (CallInst *End : callsIn(F, "llvm.stackrestore"))
    End->eraseFromParent();
  for (CallInst *Begin : callsIn(F, "llvm.stacksave")) {
    Begin->replaceAllUsesWith(Constant::getNullValue(Begin->getType()));
    Begin->eraseFromParent();
  }
}

} // namespace ferry
