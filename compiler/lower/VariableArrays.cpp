#include "compiler/lower/VariableArrays.h"

#include "compiler/ir/Variables.h"
#include "compiler/plan/Variables.h"

using namespace llvm;

namespace ferry {
namespace {

/// Unlike an array, such a block outlives its scope, so a loop may pile them up.
bool isCallToAlloca(const AllocaInst *Local) {
  return Local->getAllocatedType()->isIntegerTy(8) && Local->getAlign() > 1;
}

/// The array lives until the thread comes here again, or returns.
void place(AllocaInst &Array, AllocaInst &Room, const Runtime &Library) {
  Function &F = *Array.getFunction();
  AllocaInst *Block = createLocal(F, Array.getType());
  IRBuilder<> Builder(startOfCode(F));
  Builder.CreateStore(Constant::getNullValue(Array.getType()), Block);
  Library.callOnReturn(F, "__ferry_drop_array", Block);

  Builder.SetInsertPoint(&Array);
  uint64_t ElementBytes = F.getParent()->getDataLayout().getTypeAllocSize(Array.getAllocatedType());
  Value *Bytes = Builder.CreateMul(Builder.CreateZExt(Array.getArraySize(), Builder.getInt64Ty()),
                                   Builder.getInt64(ElementBytes));
  Array.replaceAllUsesWith(Library.call(Builder, "__ferry_place_array",
                                        {Block, &Room, Builder.getInt64(ArrayRoomBytes), Bytes}));
}

} // namespace

ArrayRooms placeVariableArrays(Function &F, const Runtime &Library) {
  SmallVector<AllocaInst *> Arrays = localsOf(F);
  erase_if(Arrays, [](const AllocaInst *Local) { return isa<Constant>(Local->getArraySize()); });
  if (any_of(Arrays, isCallToAlloca))
    return ArrayRooms();
  ArrayRooms Rooms;
  for (AllocaInst *Array : Arrays)
    if (!Array->use_empty())
      place(*Array, *(Rooms[Array] = createLocalBytes(F, ArrayRoomBytes)), Library);
  for (AllocaInst *Array : Arrays)
    Array->eraseFromParent();
  for (CallInst *End : callsIn(F, "llvm.stackrestore"))
    End->eraseFromParent();
  for (CallInst *Begin : callsIn(F, "llvm.stacksave")) {
    Begin->replaceAllUsesWith(Constant::getNullValue(Begin->getType()));
    Begin->eraseFromParent();
  }
  return Rooms;
}

} // namespace ferry
