#include "compiler/reader/Launches.h"

#include "abi/ClangAbi.h"
#include "compiler/reader/RuntimeCalls.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/ConstantFold.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace ferry {
namespace {

enum LaunchArgument : uint8_t { LocationArgument = 0, RegionArgument = 4, ArraysArgument };
enum ArraysField : uint8_t { SizesField = 4, TypesField, NamesField };
constexpr unsigned LocationTextField = 4;

Constant *initializerOf(Value *Pointer) {
  auto *Variable = dyn_cast_or_null<GlobalVariable>(Pointer);
  return Variable && Variable->hasInitializer() ? Variable->getInitializer() : nullptr;
}

/// The first field of one of Clang's ";first;second;...;;" texts, or nothing.
StringRef firstField(Value *Pointer) {
  auto *Text = dyn_cast_or_null<ConstantDataArray>(initializerOf(Pointer));
  StringRef Field = Text ? Text->getAsCString().drop_front().split(';').first : "";
  return Field == "unknown" ? "" : Field;
}

/// One of the launch's arrays, or null if it is not constant.
Constant *constantArray(CallInst &Launch, ArraysField Field) {
  for (User *Each : Launch.getArgOperand(ArraysArgument)->users())
    if (auto *Slot = dyn_cast<GetElementPtrInst>(Each);
        Slot && Slot->getNumIndices() == 2 &&
        cast<ConstantInt>(Slot->getOperand(2))->equalsInt(Field))
      for (User *Access : Slot->users())
        if (auto *Store = dyn_cast<StoreInst>(Access))
          return initializerOf(Store->getValueOperand());
  return nullptr;
}

uint64_t numberAt(Constant *Array, unsigned Index) {
  return Array ? cast<ConstantInt>(Array->getAggregateElement(Index))->getZExtValue() : 0;
}

Launch readLaunch(CallInst *Call) {
  Launch Read{Call};
  Read.Kernel = Call->getArgOperand(RegionArgument)->getName().ltrim('.');
  Read.Kernel.consume_back(".region_id");
  if (Constant *Location = initializerOf(Call->getArgOperand(LocationArgument)))
    Read.File = firstField(Location->getAggregateElement(LocationTextField));
  Constant *Types = constantArray(*Call, TypesField);
  Constant *Sizes = constantArray(*Call, SizesField);
  Constant *Names = constantArray(*Call, NamesField);
  for (unsigned I = 0; Types && Types->getAggregateElement(I); ++I)
    Read.Items.push_back(
        {Names ? std::optional(firstField(Names->getAggregateElement(I))) : std::nullopt,
         numberAt(Types, I), numberAt(Sizes, I)});
  return Read;
}

Constant *createEntry(Module &M, Constant *Slot, StringRef Name) {
  IRBuilder<> Builder(M.getContext());
  Constant *Text = Builder.CreateGlobalString(Name, "ferry.slot", 0, &M);
  Constant *Size = Builder.getInt64(sizeof(void *));
  Constant *Flags = Builder.getInt32(clang::IndirectEntry);
  if (LLVM_VERSION_MAJOR < 20)
    return ConstantStruct::getAnon({Slot, Text, Size, Flags, Builder.getInt32(0)});
  return ConstantStruct::getAnon({Builder.getInt64(0), Builder.getInt16(clang::EntryVersion),
                                  Builder.getInt16(clang::OpenMPLanguage), Flags, Slot, Text, Size,
                                  Builder.getInt64(0), Builder.getInt64(0)});
}

} // namespace

SmallVector<Launch, 1> Launch::in(Function &F) {
  return map_to_vector<1>(callsIn(F, Role::Launch), readLaunch);
}

void setPlace(CallInst &Call, Constant &Text) {
  Constant *Old = initializerOf(Call.getArgOperand(LocationArgument));
  Call.setArgOperand(
      LocationArgument,
      new GlobalVariable(*Call.getModule(), Old->getType(), true, GlobalValue::PrivateLinkage,
                         ConstantFoldInsertValueInstruction(Old, &Text, LocationTextField),
                         "ferry.place"));
}

void moveLaunch(const Launch &Start, StringRef File, StringRef Function, unsigned Line) {
  Constant *Old = initializerOf(Start.Call->getArgOperand(LocationArgument));
  const StringRef Construct =
      cast<ConstantDataArray>(initializerOf(Old->getAggregateElement(LocationTextField)))
          ->getAsCString()
          .drop_back()
          .rsplit(';')
          .second;
  setPlace(
      *Start.Call,
      *IRBuilder<>(Start.Call)
           .CreateGlobalString(
               (";" + File + ";" + Function + ";" + Twine(Line) + ";0;" + Construct + ";").str()));
}

void relabelLaunches(Module &Host, ArrayRef<GlobalVariable *> Places) {
  const auto FileAndLine = [](Value *Pointer) {
    const auto *Text = dyn_cast_or_null<ConstantDataArray>(initializerOf(Pointer));
    const auto [Names, Line] = (Text ? Text->getAsCString() : "")
                                   .rsplit(';')
                                   .first.rsplit(';')
                                   .first.rsplit(';')
                                   .first.rsplit(';');
    return std::pair(Names.rsplit(';').first, Line);
  };
  DenseMap<std::pair<StringRef, StringRef>, Constant *> Texts;
  for (GlobalVariable *Each : Places)
    Texts[FileAndLine(Each)] = Each;
  for (Function &F : Host)
    for (CallInst *Call : callsIn(F, Role::Launch)) {
      auto *Old =
          cast_or_null<ConstantStruct>(initializerOf(Call->getArgOperand(LocationArgument)));
      if (Constant *Text =
              Old ? Texts.lookup(FileAndLine(Old->getOperand(LocationTextField))) : nullptr)
        setPlace(*Call, *Text);
    }
}

SmallVector<StringRef> kernelsOf(const Module &Host) {
  SmallVector<StringRef> Names;
  for (const GlobalVariable &Each : Host.globals())
    if (StringRef Name = Each.getName(); Name.consume_back(".region_id"))
      Names.push_back(Name.ltrim('.'));
  return Names;
}

void addIndirectEntries(Module &Host, ArrayRef<std::pair<Constant *, std::string>> Entries) {
  Constant *All = ConstantStruct::getAnon(map_to_vector(
      Entries, [&](const auto &Each) { return createEntry(Host, Each.first, Each.second); }));
  auto *List = new GlobalVariable(Host, All->getType(), true, GlobalValue::PrivateLinkage, All,
                                  "ferry.slots");
  List->setSection(LLVM_VERSION_MAJOR < 21 ? "omp_offloading_entries" : "llvm_offload_entries");
  List->setAlignment(Align(alignof(void *))); // Any more would leave gaps between entries.
  appendToCompilerUsed(Host, {List});
}

SmallVector<const Value *> argumentArraysOf(const CallBase &Launch) {
  const Value *Record = Launch.getArgOperand(ArraysArgument);
  SmallVector<const Value *> Arrays{Record};
  for (const Instruction &I : instructions(Launch.getFunction()))
    if (const auto *Store = dyn_cast<StoreInst>(&I);
        Store && isa<AllocaInst>(Store->getValueOperand()) &&
        Store->getPointerOperand()->stripInBoundsConstantOffsets() == Record)
      Arrays.push_back(Store->getValueOperand());
  return Arrays;
}

StringRef nameOf(AheadCall Which) {
  constexpr StringRef Names[] = {"__tgt_ferry_launch_ahead", "__tgt_ferry_touch",
                                 "__tgt_ferry_catch_up"};
  return Names[static_cast<size_t>(Which)];
}

} // namespace ferry
