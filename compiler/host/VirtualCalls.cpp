#include "compiler/host/VirtualCalls.h"

#include "abi/ClangAbi.h"
#include "abi/VirtualFunctions.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace ferry {
namespace {

/// The functions that the front-end plugin has marked.
class Marks {
public:
  explicit Marks(const Module &M) {
    const GlobalVariable *Annotations = M.getNamedGlobal("llvm.global.annotations");
    if (!Annotations)
      return;
    for (const Use &Each : Annotations->getInitializer()->operands()) {
      const auto &Record = *cast<Constant>(Each);
      if (StringRef Text;
          getConstantStringInfo(Record.getOperand(1), Text) && Text == abi::VirtualFunctionMark)
        Names.insert(Record.getOperand(0)->stripPointerCasts()->getName().drop_front(2));
    }
  }

  bool empty() const { return Names.empty(); }

  /// A thunk's name is its function's, with offsets that end in '_' after the "_Z".
  bool cover(const Value &Function) const {
    StringRef Name = Function.getName();
    if (!Name.consume_front("_Z"))
      return false;
    if (Name.starts_with("T"))
      Name = Name.substr(Name.find_first_of("NZ"));
    return Names.contains(Name);
  }

private:
  StringSet<> Names;
};

std::string holderName(const GlobalValue &Function) {
  std::string Name = (abi::VirtualHolderPrefix + Function.getName()).str();
  if (Function.hasLocalLinkage())
    Name += "_" + utohexstr(xxh3_64bits(Function.getParent()->getSourceFileName()));
  return Name;
}

Constant *createEntry(Module &M, Constant *Slot, StringRef Name) {
  IRBuilder<> Builder(M.getContext());
  Constant *Text = Builder.CreateGlobalString(Name, "ferry.slot", 0, &M);
  Constant *Size = Builder.getInt64(sizeof(void *));
  Constant *Flags = Builder.getInt32(clang::IndirectEntry);
  if (LLVM_VERSION_MAJOR < 22)
    return ConstantStruct::getAnon({Slot, Text, Size, Flags, Builder.getInt32(0)});
  return ConstantStruct::getAnon({Builder.getInt64(0), Builder.getInt16(clang::EntryVersion),
                                  Builder.getInt16(clang::OpenMPLanguage), Flags, Slot, Text, Size,
                                  Builder.getInt64(0), Builder.getInt64(0)});
}

bool isTable(const Value &Global) { return Global.getName().starts_with("_ZTV"); }

/// The contents of a table, which has a part for each base with virtual functions of its own.
SmallVector<Constant *> slotsOf(GlobalVariable &Table) {
  SmallVector<Constant *> Slots;
  for (unsigned I = 0; Constant *Part = Table.getInitializer()->getAggregateElement(I); ++I)
    for (unsigned J = 0; Constant *Slot = Part->getAggregateElement(J); ++J)
      Slots.push_back(Slot);
  return Slots;
}

void addEntries(GlobalVariable &Table, const Marks &Marked, SmallVectorImpl<Constant *> &Entries) {
  SmallVector<Constant *> Slots = slotsOf(Table);
  if (none_of(Slots, [&](const Constant *Slot) { return Marked.cover(*Slot); }))
    return;
  IRBuilder<> Builder(Table.getContext());
  for (auto [Index, Slot] : enumerate(Slots)) {
    auto *Address = cast<Constant>(Builder.CreateConstGEP1_64(Builder.getPtrTy(), &Table, Index));
    const auto *Function = dyn_cast<GlobalValue>(Slot);
    Entries.push_back(
        createEntry(*Table.getParent(), Address, Function ? holderName(*Function) : ""));
  }
}

/// Clang exports tables, and version 22 also a global with the address of each mapped class's.
/// Nothing reads them, and they would bring functions that are meant for the host into the link.
void hideTables(Module &Device) {
  for (GlobalVariable &Each : make_early_inc_range(Device.globals())) {
    if (Each.isDeclaration() || Each.hasLocalLinkage())
      continue;
    if (isTable(Each))
      Each.setVisibility(GlobalValue::HiddenVisibility);
    else if (Each.getName().starts_with("__omp_offloading_") && Each.use_empty() &&
             isTable(*Each.getInitializer()->stripPointerCasts()))
      Each.eraseFromParent();
  }
}

} // namespace

bool publishVirtualTables(Module &Host) {
  Marks Marked(Host);
  // The CPU device calls the host's code.
  if (Marked.empty() || Host.getModuleFlag("openmp-device"))
    return false;
  SmallVector<Constant *> Entries;
  for (GlobalVariable &Table : Host.globals())
    if (isTable(Table) && !Table.isDeclarationForLinker())
      addEntries(Table, Marked, Entries);
  if (Entries.empty())
    return false;
  Constant *All = ConstantStruct::getAnon(Entries);
  auto *List = new GlobalVariable(Host, All->getType(), true, GlobalValue::PrivateLinkage, All,
                                  "ferry.slots");
  List->setSection(LLVM_VERSION_MAJOR < 22 ? "omp_offloading_entries" : "llvm_offload_entries");
  List->setAlignment(Align(alignof(void *))); // Any more would leave gaps between entries.
  appendToCompilerUsed(Host, {List});
  return true;
}

void publishVirtualFunctions(Module &Device) {
  constexpr unsigned GlobalAddressSpace = 1;
  Marks Marked(Device);
  hideTables(Device);
  for (Function &F : Device) {
    if (F.isDeclarationForLinker() || !Marked.cover(F))
      continue;
    auto *Holder =
        new GlobalVariable(Device, F.getType(), true, GlobalValue::WeakODRLinkage, &F,
                           holderName(F), nullptr, GlobalValue::NotThreadLocal, GlobalAddressSpace);
    Holder->setVisibility(GlobalValue::ProtectedVisibility);
    appendToUsed(Device, {Holder});
  }
}

} // namespace ferry
