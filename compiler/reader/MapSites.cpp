#include "compiler/reader/MapSites.h"

#include "compiler/ir/Operations.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ferry {
namespace {

enum ArrayKind : uint8_t { BasesArray, BeginsArray, SizesArray, TypesArray };

/// Null unless there is such a store to an element or a field of Whole.
Value *storedIn(Value *Whole, uint64_t Index) {
  for (User *Each : Whole->users())
    if (auto *Slot = dyn_cast<GetElementPtrInst>(Each);
        Slot && Slot->getNumIndices() == 2 && equals(Slot->getOperand(2), Index))
      for (User *Access : Slot->users())
        if (auto *Store = dyn_cast<StoreInst>(Access); Store && Store->getPointerOperand() == Slot)
          return Store->getValueOperand();
  return nullptr;
}

/// A data construct passes its arrays as arguments, and a launch in a record.
Value *arrayOf(CallInst &Call, ArrayKind Which) {
  Value *Array = roleOf(Call) == Role::Launch ? storedIn(Call.getArgOperand(5), 2 + Which)
                                              : Call.getArgOperand(3 + Which);
  return Array ? Array->stripPointerCasts() : nullptr;
}

/// A task's entry calls its body, in which the arrays are the task's own.
CallInst *callMadeBy(const Task &Deferred, Role Kind) {
  for (CallInst *Call : callsIn(Deferred.entry(), ".omp_outlined."))
    for (CallInst *Found : callsIn(*Call->getCalledFunction(), Kind))
      if (!isa_and_nonnull<AllocaInst>(arrayOf(*Found, BeginsArray)))
        return Found;
  return nullptr;
}

/// What is copied into a task, apart from the program's own variables, whose addresses are items.
SmallVector<Value *> copiedInto(const Task &Deferred) {
  SmallVector<Value *> Sources;
  for (CallInst *Each : callsIn(*Deferred.call().getFunction(), "llvm.memcpy")) {
    const auto &Copy = cast<MemCpyInst>(*Each);
    if (getUnderlyingObject(Copy.getDest()) == &Deferred.call() &&
        none_of(Copy.getSource()->users(), IsaPred<StoreInst>))
      Sources.push_back(Copy.getSource());
  }
  return Sources;
}

Constant *elementOf(Value *Global, unsigned Index) {
  return cast<GlobalVariable>(Global)->getInitializer()->getAggregateElement(Index);
}

} // namespace

SmallVector<MapSite, 1> MapSite::in(Function &F, Role Kind) {
  SmallVector<MapSite, 1> Found;
  for (CallInst *Start : callsIn(F, {Kind, Role::NewTask, Role::NewTargetTask})) {
    MapSite Site;
    Site.Call = roleOf(*Start) == Kind ? Start : callMadeBy(Site.Deferred.emplace(*Start), Kind);
    if (Site.Call &&
        Site.readArrays(Site.Deferred ? copiedInto(*Site.Deferred)
                                      : SmallVector<Value *>{arrayOf(*Start, BasesArray),
                                                             arrayOf(*Start, BeginsArray),
                                                             arrayOf(*Start, SizesArray)}))
      Found.push_back(Site);
  }
  return Found;
}

bool MapSite::readArrays(ArrayRef<Value *> Candidates) {
  Types = dyn_cast_or_null<GlobalVariable>(arrayOf(*Call, TypesArray));
  if (!Types || !Types->hasInitializer())
    return false;
  const uint64_t Count = Types->getValueType()->getArrayNumElements();
  for (Value *Each : Candidates) {
    auto *Local = dyn_cast_or_null<AllocaInst>(Each);
    auto *Global = dyn_cast_or_null<GlobalVariable>(Each);
    if (Local && Local->getAllocatedType() == ArrayType::get(Local->getType(), Count) &&
        Addresses.size() < 2)
      Addresses.push_back(Local);
    else if (!Sizes && (Local    ? Local->getAllocatedType()
                        : Global ? Global->getValueType()
                                 : nullptr) == Types->getValueType())
      Sizes = Each;
  }
  return Sizes && Addresses.size() == 2 && all_of(seq(Count), [&](uint64_t Item) {
           return address(Base, Item) && address(Begin, Item);
         });
}

SmallVector<uint64_t> MapSite::types() const {
  SmallVector<uint64_t> All(Types->getValueType()->getArrayNumElements());
  for (auto [Index, Type] : enumerate(All))
    Type = cast<ConstantInt>(elementOf(Types, Index))->getZExtValue();
  return All;
}

void MapSite::setTypes(ArrayRef<uint64_t> New) const {
  Types->setInitializer(ConstantDataArray::get(Call->getContext(), New));
}

/// Sizes that are constant come from a global, or from a local that starts as a copy of one.
Value *MapSite::bytes(unsigned Item) const {
  if (!isa<AllocaInst>(Sizes))
    return elementOf(Sizes, Item);
  if (Value *Computed = storedIn(Sizes, Item))
    return Computed;
  for (User *Each : Sizes->users())
    if (auto *Copy = dyn_cast<MemCpyInst>(Each); Copy && Copy->getDest() == Sizes)
      return elementOf(Copy->getSource(), Item);
  llvm_unreachable("an item has no size");
}

Value *MapSite::address(Address Which, unsigned Item) const {
  return storedIn(Addresses[Which], Item);
}

void MapSite::setAddress(Address Which, unsigned Item, Value *New, IRBuilderBase &Builder) const {
  Builder.CreateStore(New, Builder.CreateConstGEP1_32(Builder.getPtrTy(), Addresses[Which], Item));
}

} // namespace ferry
