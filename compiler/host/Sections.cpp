#include "compiler/host/Sections.h"

#include "abi/MapFlags.h"
#include "abi/SectionAbi.h"
#include "compiler/host/Subscripts.h"
#include "compiler/ir/Variables.h"
#include "compiler/reader/Updates.h"

#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace ferry {
namespace {

enum RecordField : uint8_t { CountField = 1, StrideField };

constexpr uint64_t MovesData = MapTo | MapFrom;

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
  explicit Describer(const Update &Site) : Site(Site), Builder(Site.place()) {}

  void describeAll();

private:
  /// A count and a stride for each. Empty if they are lost.
  using Dimensions = SmallVector<Value *>;

  Dimensions fromRecords(AllocaInst *Records, const SubscriptedName &Name);
  Dimensions fromText(unsigned Index, const SubscriptedName &Name);
  Value *allocate(uint64_t Bytes);
  void describe(unsigned Index, const Dimensions &Found);

  const Update &Site;
  IRBuilder<> Builder;
};

void Describer::describeAll() {
  SmallVector<uint64_t> Types = Site.types();
  if (Types.empty())
    return;
  auto HasGaps = [](uint64_t Type) { return (Type & MapStrided) && (Type & MovesData); };
  SmallVector<AllocaInst *> Records = Site.takeRecords();
  bool RecordsMatch = Records.size() == size_t(count_if(Types, HasGaps));

  auto *NextRecords = Records.begin();
  for (auto [Index, Type] : enumerate(Types)) {
    SubscriptedName Name = readSubscripts(Site.name(Index));
    if (HasGaps(Type))
      describe(Index, RecordsMatch ? fromRecords(*NextRecords++, Name) : Dimensions());
    else if ((Type & MovesData) && !Name.Subscripts.empty() &&
             Name.Subscripts.back().mayLeaveGaps())
      describe(Index, fromText(Index, Name));
    else
      continue;
    Type |= MapStrided | MapDescribed;
  }
  Site.setTypes(Types);
}

Describer::Dimensions Describer::fromRecords(AllocaInst *Records, const SubscriptedName &Name) {
  // Where a length is left out, Clang divides the rest of the row by the step, and rounds down.
  if (any_of(Name.Subscripts,
             [](const Subscript &Each) { return Each.Length.empty() && Each.mayLeaveGaps(); }))
    return {};
  auto *Type = cast<ArrayType>(Records->getAllocatedType());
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
  Type *Element = elementType(Site.firstElement(Index), Name);
  Value *Size = Site.bytes(Index);
  if (!Step || Last.Length.empty() || !Element || Element->isArrayTy() || hasVariableRows(Size))
    return {};
  uint64_t Bytes = Site.place()->getModule()->getDataLayout().getTypeAllocSize(Element);
  return {Builder.CreateSDiv(Size, Builder.getInt64(std::max<uint64_t>(Bytes, 1))),
          Builder.getInt64(Bytes * *Step), Builder.getInt64(1), Builder.getInt64(Bytes)};
}

/// A task may outlive the frame that creates it, so it grows to hold its own descriptions.
Value *Describer::allocate(uint64_t Bytes) {
  const std::optional<Task> Deferred = Site.task();
  if (!Deferred)
    return createLocalBytes(*Site.place()->getFunction(), Bytes);
  const uint64_t Used = alignTo(Deferred->bytes(), alignof(abi::Section));
  Deferred->setBytes(Used + Bytes);
  return Builder.CreateConstGEP1_64(Builder.getInt8Ty(), &Deferred->call(), Used);
}

void Describer::describe(unsigned Index, const Dimensions &Found) {
  SmallVector<Value *> Words{Site.firstElement(Index), Builder.getInt64(Found.size() / 2)};
  Words.append(Found);
  Value *Section = allocate(Words.size() * sizeof(uint64_t));
  for (auto [Place, Word] : enumerate(Words))
    Builder.CreateStore(Word, Builder.CreateConstGEP1_64(Builder.getInt64Ty(), Section, Place));
  AllocaInst &Addresses = Site.addresses();
  Builder.CreateStore(
      Section, Builder.CreateConstGEP2_32(Addresses.getAllocatedType(), &Addresses, 0, Index));
}

} // namespace

void describeSections(Module &M) {
  for (Function &F : M)
    for (const Update &Site : Update::in(F))
      Describer(Site).describeAll();
}

} // namespace ferry
