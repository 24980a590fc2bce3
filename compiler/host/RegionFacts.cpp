#include "compiler/host/RegionFacts.h"

#include "abi/MapFlags.h"
#include "compiler/driver/ReportProtocol.h"
#include "compiler/ir/Calls.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Constants.h"

#include <map>

using namespace llvm;

namespace ferry {
namespace {

using abi::RegionTopic;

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

StringRef treatmentOf(uint64_t Type) {
  if (Type & (MapLiteral | MapPrivate))
    return "implicitly passed by value";
  if ((Type & MapTo) && (Type & MapFrom))
    return "implicitly copied in and out, unless present";
  if (Type & (MapTo | MapFrom))
    return Type & MapTo ? "implicitly copied in, unless present"
                        : "implicitly copied out, unless present";
  return "not copied, and must be present";
}

void reportLaunch(CallInst &Launch) {
  StringRef Kernel = Launch.getArgOperand(RegionArgument)->getName().ltrim('.');
  Kernel.consume_back(".region_id");
  Constant *Location = initializerOf(Launch.getArgOperand(LocationArgument));
  abi::reportRegion(Kernel, RegionTopic::File,
                    Location ? firstField(Location->getAggregateElement(LocationTextField)) : "");

  Constant *Types = constantArray(Launch, TypesField);
  Constant *Sizes = constantArray(Launch, SizesField);
  Constant *Names = constantArray(Launch, NamesField);
  std::map<StringRef, std::vector<std::string>> Groups;
  for (unsigned I = 0; Types && Types->getAggregateElement(I); ++I) {
    uint64_t Type = numberAt(Types, I);
    std::string Name = Names ? firstField(Names->getAggregateElement(I)).str() : "an item";
    if (!(Type & MapImplicit) || Name.empty())
      continue;
    if (uint64_t Bytes = numberAt(Sizes, I); Bytes && !(Type & MapLiteral))
      Name += " (" + std::to_string(Bytes) + " bytes)";
    Groups[treatmentOf(Type)].push_back(Name);
  }
  for (const auto &[Treatment, Items] : Groups)
    abi::reportRegion(Kernel, RegionTopic::Copies, (Treatment + ": " + join(Items, ", ")).str());
}

} // namespace

void recordExecution(Function &Kernel, abi::Execution Mode) {
  Kernel.addFnAttr(abi::ExecutionAttribute, std::to_string(static_cast<uint32_t>(Mode)));
}

void reportImplicitData(Module &M) {
  if (!abi::reportsRegions())
    return;
  for (Function &F : M)
    for (CallInst *Launch : callsIn(F, "__tgt_target_kernel"))
      reportLaunch(*Launch);
}

} // namespace ferry
