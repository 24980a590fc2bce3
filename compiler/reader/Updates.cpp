#include "compiler/reader/Updates.h"

#include "abi/MapFlags.h"
#include "compiler/ir/Operations.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ferry {
namespace {

enum UpdateArgument : uint8_t { BeginsArgument = 4, SizesArgument, TypesArgument, NamesArgument };

Value *argument(const CallInst &Call, UpdateArgument Index) {
  return Call.getArgOperand(Index)->stripPointerCasts();
}

/// A task's entry calls its body, and the body of an update's task is the update.
CallInst *updateMadeBy(const Task &Deferred) {
  for (CallInst *Call : callsIn(Deferred.entry(), ".omp_outlined."))
    for (CallInst *Found : callsIn(*Call->getCalledFunction(), Role::Update))
      if (!isa<AllocaInst>(argument(*Found, BeginsArgument)))
        return Found;
  return nullptr;
}

/// The stores to one element of an array of Clang's.
SmallVector<StoreInst *, 2> storesTo(Value *Array, uint64_t Index) {
  SmallVector<StoreInst *, 2> Stores;
  for (User *Each : Array->users())
    if (auto *Slot = dyn_cast<GetElementPtrInst>(Each);
        Slot && Slot->getNumIndices() == 2 && equals(Slot->getOperand(2), Index))
      for (User *Access : Slot->users())
        if (auto *Store = dyn_cast<StoreInst>(Access); Store && Store->getPointerOperand() == Slot)
          Stores.push_back(Store);
  return Stores;
}

bool holdsRecords(const AllocaInst &Local) {
  auto *Array = dyn_cast<ArrayType>(Local.getAllocatedType());
  auto *Record = Array ? dyn_cast<StructType>(Array->getElementType()) : nullptr;
  return Record && Record->hasName() && Record->getName().starts_with("struct.descriptor_dim");
}

Constant *elementOf(Value *Global, unsigned Index) {
  return cast<GlobalVariable>(Global)->getInitializer()->getAggregateElement(Index);
}

} // namespace

SmallVector<Update, 1> Update::in(Function &F) {
  SmallVector<Update, 1> Found;
  for (CallInst *Start : callsIn(F, {Role::Update, Role::NewTask, Role::NewTargetTask}))
    if (std::optional<Update> Site = read(*Start))
      Found.push_back(*Site);
  return Found;
}

std::optional<Update> Update::read(CallInst &Start) {
  Update Site;
  SmallVector<Value *> Arrays; // The bases, the begins and the sizes.
  if (roleOf(Start) == Role::Update) {
    Site.Call = &Start;
    Arrays = {nullptr, argument(Start, BeginsArgument), argument(Start, SizesArgument)};
  } else {
    Site.Call = updateMadeBy(Site.Deferred.emplace(Start));
    // The task gets copies of them.
    for (Instruction *Next = &Start; Next && Arrays.size() < 3; Next = Next->getNextNode())
      if (auto *Copy = dyn_cast<MemCpyInst>(Next))
        if (auto *Local = dyn_cast<AllocaInst>(Copy->getSource());
            !Local || Local->getAllocatedType()->isArrayTy())
          Arrays.push_back(Copy->getSource());
  }
  if (!Site.Call || Arrays.size() < 3 || !isa<AllocaInst>(Arrays[1]))
    return std::nullopt;
  Site.Begins = cast<AllocaInst>(Arrays[1]);
  Site.Sizes = Arrays[2];
  return Site;
}

SmallVector<uint64_t> Update::types() const {
  auto *Global = dyn_cast<GlobalVariable>(argument(*Call, TypesArgument));
  if (!Global)
    return {};
  SmallVector<uint64_t> Types(Global->getValueType()->getArrayNumElements());
  for (auto [Index, Type] : enumerate(Types)) {
    Type = cast<ConstantInt>(elementOf(Global, Index))->getZExtValue();
    if ((Type & MapDescribed) || storesTo(Begins, Index).empty())
      return {};
  }
  return Types;
}

void Update::setTypes(ArrayRef<uint64_t> Types) const {
  cast<GlobalVariable>(argument(*Call, TypesArgument))
      ->setInitializer(ConstantDataArray::get(Call->getContext(), Types));
}

StringRef Update::name(unsigned Item) const {
  Value *Names = argument(*Call, NamesArgument);
  StringRef Text;
  if (isa<GlobalVariable>(Names))
    getConstantStringInfo(elementOf(Names, Item), Text);
  return Text.split(';').second.split(';').first;
}

/// Sizes that are constant come from a global, or from a local that starts as a copy of one.
Value *Update::bytes(unsigned Item) const {
  Value *Constants = Sizes;
  if (isa<AllocaInst>(Sizes)) {
    for (StoreInst *Store : storesTo(Sizes, Item))
      return Store->getValueOperand();
    for (User *Each : Sizes->users())
      if (auto *Copy = dyn_cast<MemCpyInst>(Each); Copy && Copy->getDest() == Sizes)
        Constants = Copy->getSource();
  }
  return elementOf(Constants, Item);
}

Value *Update::firstElement(unsigned Item) const {
  return storesTo(Begins, Item).front()->getValueOperand();
}

SmallVector<AllocaInst *> Update::takeRecords() const {
  SmallVector<AllocaInst *> Records;
  for (uint64_t Item = 0; Item < Begins->getAllocatedType()->getArrayNumElements(); ++Item)
    for (StoreInst *Store : storesTo(Begins, Item))
      if (auto *Local = dyn_cast<AllocaInst>(Store->getValueOperand());
          Local && holdsRecords(*Local)) {
        if (Local->getAllocatedType()->getArrayNumElements() > 0)
          Records.push_back(Local);
        Store->eraseFromParent();
      }
  return Records;
}

} // namespace ferry
