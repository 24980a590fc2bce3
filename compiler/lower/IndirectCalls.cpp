#include "compiler/lower/IndirectCalls.h"

#include "compiler/ir/Calls.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ferry {
namespace {

constexpr char FindFunction[] = "__ferry_find_function";
constexpr char FindSlot[] = "__ferry_find_slot";

using LoadSet = SmallSetVector<LoadInst *, 4>;

/// The object whose first word points to the table that Slot reads, if that is its shape.
const Value *ownerOf(const LoadInst &Slot) {
  const Value *Table = Slot.getPointerOperand();
  if (const auto *Offset = dyn_cast<GetElementPtrInst>(Table))
    Table = Offset->getPointerOperand();
  const auto *Load = dyn_cast<LoadInst>(Table);
  return Load ? Load->getPointerOperand() : nullptr;
}

/// A call through a pointer to a member chooses between a slot and a plain address.
void addFunctionSlots(Value &Callee, LoadSet &Slots) {
  SmallVector<Value *> Choices{&Callee};
  if (auto *Choice = dyn_cast<PHINode>(&Callee))
    Choices.assign(Choice->op_begin(), Choice->op_end());
  for (Value *Each : Choices)
    if (auto *Load = dyn_cast<LoadInst>(Each); Load && ownerOf(*Load))
      Slots.insert(Load);
}

/// The way to a virtual base: an object's address plus a number from its own table.
void addOffsetSlot(GetElementPtrInst &Step, LoadSet &Slots) {
  auto *Offset = Step.getNumIndices() == 1 ? dyn_cast<LoadInst>(Step.getOperand(1)) : nullptr;
  if (Offset && ownerOf(*Offset) == Step.getPointerOperand())
    Slots.insert(Offset);
}

} // namespace

void translateHostAddresses(Function &F, const Runtime &Library) {
  LoadSet Slots;
  for (Instruction &I : instructions(F))
    if (auto *Step = dyn_cast<GetElementPtrInst>(&I))
      addOffsetSlot(*Step, Slots);
  for (CallInst *Call : callsIn(F, [](const CallBase &Each) { return Each.isIndirectCall(); })) {
    addFunctionSlots(*Call->getCalledOperand(), Slots);
    IRBuilder<> Builder(Call);
    Call->setCalledOperand(
        Library.call(Builder, "__ferry_device_function", Call->getCalledOperand()));
  }
  // Looking up an address that is no slot's does no harm.
  for (LoadInst *Slot : Slots) {
    IRBuilder<> Builder(Slot);
    Slot->setOperand(0, Library.call(Builder, FindSlot, Slot->getPointerOperand()));
  }
}

bool dropNeedlessLookups(Function &F) {
  CallList Needless = callsIn(F, [](const CallBase &Call) {
    return is_contained({FindFunction, FindSlot}, calleeName(Call)) && Call.arg_size() == 1 &&
           isa<GlobalValue>(Call.getArgOperand(0)->stripInBoundsOffsets());
  });
  for (CallInst *Call : Needless) {
    Call->replaceAllUsesWith(Call->getArgOperand(0));
    Call->eraseFromParent();
  }
  return !Needless.empty();
}

} // namespace ferry
