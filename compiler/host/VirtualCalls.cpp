#include "compiler/host/VirtualCalls.h"

#include "abi/VirtualFunctions.h"
#include "compiler/ir/Variables.h"
#include "compiler/reader/Clang.h"
#include "compiler/reader/Launches.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Support/xxhash.h"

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

/// The contents of a table, which has a part for each base with virtual functions of its own.
SmallVector<Constant *> slotsOf(GlobalVariable &Table) {
  SmallVector<Constant *> Slots;
  for (unsigned I = 0; Constant *Part = Table.getInitializer()->getAggregateElement(I); ++I)
    for (unsigned J = 0; Constant *Slot = Part->getAggregateElement(J); ++J)
      Slots.push_back(Slot);
  return Slots;
}

using EntryList = SmallVector<std::pair<Constant *, std::string>>;

void addEntries(GlobalVariable &Table, const Marks &Marked, EntryList &Entries) {
  SmallVector<Constant *> Slots = slotsOf(Table);
  if (none_of(Slots, [&](const Constant *Slot) { return Marked.cover(*Slot); }))
    return;
  IRBuilder<> Builder(Table.getContext());
  for (auto [Index, Slot] : enumerate(Slots)) {
    auto *Address = cast<Constant>(Builder.CreateConstGEP1_64(Builder.getPtrTy(), &Table, Index));
    const auto *Function = dyn_cast<GlobalValue>(Slot);
    Entries.emplace_back(Address, Function ? holderName(*Function) : "");
  }
}

} // namespace

void publishVirtualTables(Module &Host) {
  Marks Marked(Host);
  // The CPU device calls the host's code.
  if (Marked.empty() || Host.getModuleFlag("openmp-device"))
    return;
  EntryList Entries;
  for (GlobalVariable &Table : Host.globals())
    if (isVirtualTable(Table) && !Table.isDeclarationForLinker())
      addEntries(Table, Marked, Entries);
  if (!Entries.empty())
    addIndirectEntries(Host, Entries);
}

void publishVirtualFunctions(Module &Device) {
  Marks Marked(Device);
  for (Function &F : Device)
    if (!F.isDeclarationForLinker() && Marked.cover(F))
      publishConstant(Device, &F, holderName(F), GlobalAddressSpace);
}

} // namespace ferry
