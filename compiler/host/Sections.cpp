#include "compiler/host/Sections.h"

#include "abi/MapFlags.h"
#include "abi/SectionAbi.h"
#include "compiler/host/Subscripts.h"
#include "compiler/ir/Calls.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ferry {
namespace {

enum UpdateArgument : uint8_t { BeginsArgument = 4, SizesArgument, TypesArgument, NamesArgument };
enum TaskArgument : uint8_t { TaskBytesArgument = 3, TaskEntryArgument = 5 };
enum ClangDimensionField : uint8_t { CountField = 1, StrideField };
constexpr uint64_t MovesData = MapTo | MapFrom;

bool isUpdate(const CallBase &Call) {
  return calleeName(Call).starts_with("__tgt_target_data_update");
}

bool allocatesTask(const CallBase &Call) {
  StringRef Name = calleeName(Call);
  return Name == "__kmpc_omp_task_alloc" || Name == "__kmpc_omp_target_task_alloc";
}

/// One `target update`, with Clang's arrays where they are first filled in.
struct Update {
  CallInst *Call;
  CallInst *Task; ///< With `nowait` or `depend`: allocates the task that later makes the call.
  Value *Begins;
  Value *Sizes;

  Value *argument(UpdateArgument Index) const {
    return Call->getArgOperand(Index)->stripPointerCasts();
  }
};

/// A task's entry calls its body, and the body of an update's task is the update.
CallInst *updateMadeBy(CallInst &Task) {
  auto *Entry = dyn_cast<Function>(Task.getArgOperand(TaskEntryArgument));
  if (!Entry)
    return nullptr;
  for (CallInst *Call : callsIn(*Entry, ".omp_outlined."))
    for (CallInst *Found : callsIn(*Call->getCalledFunction(), isUpdate))
      if (!isa<AllocaInst>(Found->getArgOperand(BeginsArgument)->stripPointerCasts()))
        return Found;
  return nullptr;
}

std::optional<Update> readUpdate(CallInst &Start) {
  if (isUpdate(Start)) {
    Value *Begins = Start.getArgOperand(BeginsArgument)->stripPointerCasts();
    if (!isa<AllocaInst>(Begins))
      return std::nullopt;
    return Update{&Start, nullptr, Begins, Start.getArgOperand(SizesArgument)->stripPointerCasts()};
  }
  CallInst *Call = updateMadeBy(Start);
  if (!Call)
    return std::nullopt;
  // The task gets copies of the bases, the begins and the sizes, in that order.
  SmallVector<Value *> Copied;
  for (Instruction *Next = &Start; Next && Copied.size() < 3; Next = Next->getNextNode())
    if (auto *Copy = dyn_cast<MemCpyInst>(Next))
      if (auto *Local = dyn_cast<AllocaInst>(Copy->getSource());
          !Local || Local->getAllocatedType()->isArrayTy())
        Copied.push_back(Copy->getSource());
  if (Copied.size() < 3)
    return std::nullopt;
  return Update{Call, &Start, Copied[1], Copied[2]};
}

bool equals(const Value *Operand, uint64_t Number) {
  const auto *Known = dyn_cast<ConstantInt>(Operand);
  return Known && Known->equalsInt(Number);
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

/// Null unless Pointer is Clang's array of dimensions.
ArrayType *recordsType(Value *Pointer) {
  auto *Local = dyn_cast<AllocaInst>(Pointer);
  auto *Array = Local ? dyn_cast<ArrayType>(Local->getAllocatedType()) : nullptr;
  auto *Record = Array ? dyn_cast<StructType>(Array->getElementType()) : nullptr;
  return Record && Record->hasName() && Record->getName().starts_with("struct.descriptor_dim")
             ? Array
             : nullptr;
}

/// Removes the stores that overwrite first elements' addresses with records. Clang 19 may put the
/// records in the wrong item, but keeps their order.
SmallVector<Value *> takeRecords(const Update &Site, uint64_t Items) {
  SmallVector<Value *> Records;
  for (uint64_t Index = 0; Index < Items; ++Index)
    for (StoreInst *Store : storesTo(Site.Begins, Index))
      if (ArrayType *Type = recordsType(Store->getValueOperand())) {
        if (Type->getNumElements() > 0)
          Records.push_back(Store->getValueOperand());
        Store->eraseFromParent();
      }
  return Records;
}

Constant *elementOf(Value *Global, unsigned Index) {
  return cast<GlobalVariable>(Global)->getInitializer()->getAggregateElement(Index);
}

/// Empty if the code is no longer as Clang emitted it, as when bitcode is compiled a second time.
SmallVector<uint64_t> typesOf(const Update &Site) {
  auto *Global = dyn_cast<GlobalVariable>(Site.argument(TypesArgument));
  if (!Global)
    return {};
  SmallVector<uint64_t> Types(Global->getValueType()->getArrayNumElements());
  for (auto [Index, Type] : enumerate(Types)) {
    Type = cast<ConstantInt>(elementOf(Global, Index))->getZExtValue();
    if ((Type & MapDescribed) || storesTo(Site.Begins, Index).empty())
      return {};
  }
  return Types;
}

/// Empty without line tables.
SubscriptedName nameOf(const Update &Site, unsigned Index) {
  Value *Names = Site.argument(NamesArgument);
  StringRef Text;
  if (isa<GlobalVariable>(Names))
    getConstantStringInfo(elementOf(Names, Index), Text);
  return readSubscripts(Text.split(';').second.split(';').first);
}

/// Sizes that are constant come from a global, or from a local that starts as a copy of one.
Value *sizeOf(const Update &Site, unsigned Index) {
  Value *Constants = Site.Sizes;
  if (isa<AllocaInst>(Site.Sizes)) {
    for (StoreInst *Store : storesTo(Site.Sizes, Index))
      return Store->getValueOperand();
    for (User *Each : Site.Sizes->users())
      if (auto *Copy = dyn_cast<MemCpyInst>(Each); Copy && Copy->getDest() == Site.Sizes)
        Constants = Copy->getSource();
  }
  return elementOf(Constants, Index);
}

/// A section's size is its length times the size of what it indexes.
bool hasVariableRows(Value *Size) {
  auto *Product = dyn_cast<BinaryOperator>(Size);
  return Product && !isa<Constant>(Product->getOperand(1));
}

/// The type of the elements of the section that starts at First, or null. The address of a global's
/// element is a constant, from which subscripts of 0 have been folded away.
Type *elementType(Value *First, const SubscriptedName &Name) {
  if (auto *Indexing = dyn_cast<GetElementPtrInst>(First))
    return Indexing->getResultElementType();
  auto *Global = dyn_cast<GlobalVariable>(First->stripInBoundsOffsets());
  if (!Global || Name.Array.find_first_of(".-(") != StringRef::npos)
    return nullptr;
  Type *Element = Global->getValueType();
  for (size_t Level = 0; Element && Level < Name.Subscripts.size(); ++Level)
    Element = Element->isArrayTy() ? Element->getArrayElementType() : nullptr;
  return Element;
}

/// Builds the words of an abi::Section for each item of one update that needs it.
class Describer {
public:
  explicit Describer(const Update &Site)
      : Site(Site), Builder(Site.Task ? Site.Task->getNextNode() : Site.Call) {}

  bool describeAll();

private:
  /// A count and a stride for each. Empty if they are lost.
  using Dimensions = SmallVector<Value *>;

  Value *firstElement(unsigned Index) {
    return storesTo(Site.Begins, Index).front()->getValueOperand();
  }
  Dimensions fromRecords(Value *Records, const SubscriptedName &Name);
  Dimensions fromText(unsigned Index, const SubscriptedName &Name);
  Value *allocate(uint64_t Bytes);
  void describe(unsigned Index, const Dimensions &Found);

  const Update &Site;
  IRBuilder<> Builder;
};

bool Describer::describeAll() {
  SmallVector<uint64_t> Types = typesOf(Site);
  if (Types.empty())
    return false;
  auto HasGaps = [](uint64_t Type) { return (Type & MapStrided) && (Type & MovesData); };
  SmallVector<Value *> Records = takeRecords(Site, Types.size());
  bool RecordsMatch = Records.size() == size_t(count_if(Types, HasGaps));

  bool Changed = !Records.empty();
  auto *NextRecords = Records.begin();
  for (auto [Index, Type] : enumerate(Types)) {
    SubscriptedName Name = nameOf(Site, Index);
    if (HasGaps(Type))
      describe(Index, RecordsMatch ? fromRecords(*NextRecords++, Name) : Dimensions());
    else if ((Type & MovesData) && !Name.Subscripts.empty() &&
             Name.Subscripts.back().mayLeaveGaps())
      describe(Index, fromText(Index, Name));
    else
      continue;
    Type |= MapStrided | MapDescribed;
    Changed = true;
  }
  cast<GlobalVariable>(Site.argument(TypesArgument))
      ->setInitializer(ConstantDataArray::get(Builder.getContext(), Types));
  return Changed;
}

Describer::Dimensions Describer::fromRecords(Value *Records, const SubscriptedName &Name) {
  // Where a length is left out, Clang divides the rest of the row by the step, and rounds down.
  if (any_of(Name.Subscripts,
             [](const Subscript &Each) { return Each.Length.empty() && Each.mayLeaveGaps(); }))
    return {};
  ArrayType *Type = recordsType(Records);
  Dimensions Found;
  for (unsigned Level = 0; Level < Type->getNumElements(); ++Level)
    for (unsigned Field : {CountField, StrideField}) {
      Value *Path[] = {Builder.getInt32(0), Builder.getInt32(Level), Builder.getInt32(Field)};
      Found.push_back(
          Builder.CreateLoad(Builder.getInt64Ty(), Builder.CreateGEP(Type, Records, Path)));
    }
  return Found;
}

/// For a section that Clang has passed as if its step were 1. One of rows stays lost: its name ends
/// early, so further subscripts may select only a part of each row.
Describer::Dimensions Describer::fromText(unsigned Index, const SubscriptedName &Name) {
  const Subscript &Last = Name.Subscripts.back();
  std::optional<uint64_t> Step = literalValue(Last.Step);
  Type *Element = elementType(firstElement(Index), Name);
  Value *Size = sizeOf(Site, Index);
  if (!Step || Last.Length.empty() || !Element || Element->isArrayTy() || hasVariableRows(Size))
    return {};
  uint64_t Bytes = Site.Call->getModule()->getDataLayout().getTypeAllocSize(Element);
  return {Builder.CreateSDiv(Size, Builder.getInt64(std::max<uint64_t>(Bytes, 1))),
          Builder.getInt64(Bytes * *Step), Builder.getInt64(1), Builder.getInt64(Bytes)};
}

/// A task may outlive the frame that creates it, so it grows to hold its own descriptions.
Value *Describer::allocate(uint64_t Bytes) {
  if (!Site.Task)
    return createLocalBytes(*Site.Call->getFunction(), Bytes);
  uint64_t Used = cast<ConstantInt>(Site.Task->getArgOperand(TaskBytesArgument))->getZExtValue();
  Used = alignTo(Used, alignof(abi::Section));
  Site.Task->setArgOperand(TaskBytesArgument, Builder.getInt64(Used + Bytes));
  return Builder.CreateConstGEP1_64(Builder.getInt8Ty(), Site.Task, Used);
}

void Describer::describe(unsigned Index, const Dimensions &Found) {
  SmallVector<Value *> Words{firstElement(Index), Builder.getInt64(Found.size() / 2)};
  Words.append(Found);
  Value *Section = allocate(Words.size() * sizeof(uint64_t));
  for (auto [Place, Word] : enumerate(Words))
    Builder.CreateStore(Word, Builder.CreateConstGEP1_64(Builder.getInt64Ty(), Section, Place));
  Type *Array = cast<AllocaInst>(Site.Begins)->getAllocatedType();
  Builder.CreateStore(Section, Builder.CreateConstGEP2_32(Array, Site.Begins, 0, Index));
}

} // namespace

bool describeSections(Module &M) {
  if (!M.getFunction("__tgt_target_data_update_mapper") &&
      !M.getFunction("__tgt_target_data_update_nowait_mapper"))
    return false;
  bool Changed = false;
  for (Function &F : M)
    for (CallInst *Start :
         callsIn(F, [](const CallBase &Call) { return isUpdate(Call) || allocatesTask(Call); }))
      if (std::optional<Update> Site = readUpdate(*Start))
        Changed |= Describer(*Site).describeAll();
  return Changed;
}

} // namespace ferry
