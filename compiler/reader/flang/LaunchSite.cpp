#include "compiler/reader/flang/LaunchSite.h"

#include "compiler/ir/Variables.h"
#include "compiler/reader/flang/Places.h"
#include "compiler/reader/flang/Records.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ferry::flang {
namespace {

constexpr unsigned RecordOperand = 5;
enum FieldOffset : uint8_t {
  CountField = 4,
  BasesField = 8,
  BeginsField = 16,
  SizesField = 24,
  TypesField = 32,
  NamesField = 40,
  MappersField = 48
};

GlobalVariable *createTable(Module &M, ArrayRef<Constant *> Values) {
  auto *Row = ArrayType::get(Values.front()->getType(), Values.size());
  return new GlobalVariable(M, Row, true, GlobalValue::PrivateLinkage,
                            ConstantArray::get(Row, Values), "ferry.items");
}

} // namespace

LaunchSite::LaunchSite(CallInst &Call)
    : Call(Call), Fields(accessesOf<StoreInst>(*Call.getArgOperand(RecordOperand))) {
  if (!isa<Constant>(field(BasesField)))
    Bases = accessesOf<StoreInst>(*findBases()->stripPointerCasts());
}

Value *LaunchSite::field(unsigned Offset) const { return Fields.lookup(Offset)->getValueOperand(); }

/// A task's launch is called by the task's entry. Its variables come in a record, which is copied
/// first. With `nowait` the arrays are copied next, and otherwise they are among the variables.
Value *LaunchSite::findBases() {
  Value *Inside = field(BasesField)->stripPointerCasts();
  if (isa<AllocaInst>(Inside))
    return Inside;
  Function *Entry = cast<CallInst>(Call.getFunction()->user_back())->getFunction();
  NewTask = cast<CallInst>(*find_if(Entry->users(), [](const User *Each) {
    return hasRole(*cast<CallInst>(Each), {Role::NewTask, Role::NewTargetTask});
  }));
  for (Instruction *I = NewTask;; I = I->getNextNode()) {
    const auto *Copy = dyn_cast<MemCpyInst>(I);
    if (!Copy)
      continue;
    if (auto *Load = dyn_cast<LoadInst>(Inside))
      return accessesOf<StoreInst>(*Copy->getSource())
          .lookup(splitAddress(*Load->getPointerOperand(), Call.getDataLayout()).second)
          ->getValueOperand();
    if (splitAddress(*Copy->getRawDest(), Call.getDataLayout()).first == NewTask)
      return Copy->getSource();
  }
}

CallInst &LaunchSite::fallback() const {
  return cast<CallInst>(
      *find_if(*Call.getParent()->getTerminator()->getSuccessor(0), IsaPred<CallInst>));
}

bool LaunchSite::hasMappers() const { return !isa<Constant>(field(MappersField)); }

std::vector<Item> LaunchSite::load(IRBuilderBase &Builder) const {
  std::vector<Item> Items(cast<ConstantInt>(field(CountField))->getZExtValue());
  for (auto [Index, Each] : enumerate(Items)) {
    const auto Element = [&](FieldOffset Array, Type *Of) -> Value * {
      if (auto *Table = dyn_cast<GlobalVariable>(field(Array)))
        return Table->getInitializer()->getAggregateElement(Index);
      if (isa<ConstantPointerNull>(field(Array)))
        return Constant::getNullValue(Of);
      return Builder.CreateLoad(Of, Builder.CreateConstGEP1_32(Of, field(Array), Index));
    };
    Type *Pointer = Builder.getPtrTy(), *Number = Builder.getInt64Ty();
    Each = {Element(BasesField, Pointer), Element(BeginsField, Pointer),
            Element(SizesField, Number), Element(MappersField, Pointer),
            cast<ConstantInt>(Element(TypesField, Number))->getZExtValue()};
  }
  return Items;
}

void LaunchSite::store(ArrayRef<Item> Items, IRBuilderBase &Builder) const {
  Module &M = *Call.getModule();
  const auto Set = [&](FieldOffset Offset, Value *To) { Fields.lookup(Offset)->setOperand(0, To); };
  const auto SetArray = [&](FieldOffset Offset, Value *Item::*Member) {
    const auto Values = map_to_vector(Items, [&](const Item &Each) { return Each.*Member; });
    if (Offset == SizesField && all_of(Values, IsaPred<Constant>))
      return Set(Offset, createTable(M, map_to_vector(Values, CastTo<Constant>)));
    AllocaInst *Array =
        createLocal(*Call.getFunction(), ArrayType::get(Values[0]->getType(), Values.size()));
    for (auto [Index, Each] : enumerate(Values))
      Builder.CreateStore(Each, Builder.CreateConstInBoundsGEP1_32(Each->getType(), Array, Index));
    Set(Offset, Array);
  };
  Set(CountField, Builder.getInt32(Items.size()));
  if (Items.empty())
    return;
  SetArray(BasesField, &Item::Base);
  SetArray(BeginsField, &Item::Begin);
  SetArray(SizesField, &Item::Bytes);
  if (hasMappers())
    SetArray(MappersField, &Item::Mapper);
  Set(TypesField, createTable(M, map_to_vector(Items, [&](const Item &Each) -> Constant * {
                                return Builder.getInt64(Each.Type);
                              })));
  Set(NamesField, createTable(M, map_to_vector(Items, [&](const Item &Each) {
                                return createItemName(M, Each.Name);
                              })));
}

Value *LaunchSite::baseWhenMet(unsigned Index) const {
  return Bases.lookup(Index * sizeof(void *))->getValueOperand();
}

void LaunchSite::keepBytesAtBase(unsigned Index, uint64_t Bytes) const {
  if (!NewTask || roleOf(*NewTask) != Role::NewTargetTask)
    return;
  IRBuilder<> Builder(NewTask->getNextNode());
  Value *Copy = Task(*NewTask).grow(Builder.getInt64(Bytes), Builder);
  Builder.CreateMemCpy(Copy, Align(8), baseWhenMet(Index), Align(8), Bytes);
  Builder.CreateStore(Copy, Bases.lookup(Index * sizeof(void *))->getPointerOperand());
}

} // namespace ferry::flang
