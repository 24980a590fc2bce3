#include "compiler/lower/VariableArrays.h"

#include "compiler/ir/Variables.h"
#include "compiler/plan/Variables.h"

using namespace llvm;

namespace ferry {
namespace {

/// Unlike an array, such a block outlives its scope, so a loop may pile them up.
bool isCallToAlloca(const AllocaInst &Local) {
  return Local.getAllocatedType()->isIntegerTy(8) && Local.getAlign() > 1;
}

/// An array lives until the thread comes here again, or returns. Returns its room.
AllocaInst *place(AllocaInst &Array, const Runtime &Library) {
  Function &F = *Array.getFunction();
  const Align Alignment = std::max(Array.getAlign(), Align(16));
  AllocaInst *Room = createLocalBytes(F, ArrayRoomBytes);
  Room->setAlignment(Alignment);
  Type *PileType = ArrayType::get(Array.getType(), 2);
  AllocaInst *Pile = createLocal(F, PileType);
  IRBuilder<> Builder(startOfCode(F));
  Builder.CreateStore(Constant::getNullValue(PileType), Pile);
  Library.callOnReturn(F, "__ferry_drop_pile", Pile);

  Builder.SetInsertPoint(&Array);
  if (!isCallToAlloca(Array))
    Library.call(Builder, "__ferry_drop_pile", Pile);
  const uint64_t ElementBytes =
      F.getParent()->getDataLayout().getTypeAllocSize(Array.getAllocatedType());
  Value *Bytes = Builder.CreateMul(Builder.CreateZExt(Array.getArraySize(), Builder.getInt64Ty()),
                                   Builder.getInt64(ElementBytes));
  Array.replaceAllUsesWith(Library.call(
      Builder, "__ferry_add_to_pile",
      {Pile, Room, Builder.getInt64(ArrayRoomBytes), Bytes, Builder.getInt64(Alignment.value())}));
  return Room;
}

} // namespace

ArrayRooms placeVariableArrays(Function &F, const Runtime &Library) {
  SmallVector<AllocaInst *> Arrays = localsOf(F);
  erase_if(Arrays, [](const AllocaInst *Local) { return Local->isStaticAlloca(); });
  ArrayRooms Rooms;
  for (AllocaInst *Array : Arrays)
    if (!Array->use_empty())
      Rooms[Array] = place(*Array, Library);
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
