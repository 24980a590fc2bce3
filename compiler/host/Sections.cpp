#include "compiler/host/Sections.h"

#include "abi/MapFlags.h"
#include "compiler/driver/PluginProtocol.h"
#include "compiler/ir/Variables.h"
#include "compiler/reader/MapSites.h"

#include "llvm/Demangle/Demangle.h"

using namespace llvm;

namespace ferry {
namespace {

/// The marker among the subscripts of Address, or null.
CallInst *markerIn(Value *Address) {
  if (auto *Call = dyn_cast<CallInst>(Address))
    return calleeName(*Call) == abi::SectionMarker ? Call : nullptr;
  if (isa<GetElementPtrInst, CastInst, BinaryOperator>(Address))
    for (Value *Operand : cast<Instruction>(Address)->operands())
      if (CallInst *Found = markerIn(Operand))
        return Found;
  return nullptr;
}

/// Returns the number of its items that have gaps.
unsigned describe(const MapSite &Site) {
  IRBuilder<> Builder(Site.place());
  SmallVector<uint64_t> Types = Site.types();
  unsigned Described = 0;
  for (auto [Item, Type] : enumerate(Types)) {
    Value *First = Site.address(MapSite::Begin, Item);
    CallInst *Marker = Type & (MapTo | MapFrom) ? markerIn(First) : nullptr;
    if (!Marker)
      continue;
    SmallVector<Value *> Words{First, Builder.getInt64(Marker->arg_size() / 2)};
    append_range(Words, drop_begin(Marker->args()));
    // A task may outlive the frame that creates it, so it holds its own descriptions.
    const uint64_t Bytes = Words.size() * sizeof(uint64_t);
    const std::optional<Task> Deferred = Site.task();
    Value *Section = Deferred ? Deferred->grow(Builder.getInt64(Bytes), Builder)
                              : createLocalBytes(*Marker->getFunction(), Bytes);
    for (auto [Place, Word] : enumerate(Words))
      Builder.CreateStore(Word, Builder.CreateConstGEP1_64(Builder.getInt64Ty(), Section, Place));
    Site.setAddress(MapSite::Begin, Item, Section, Builder);
    Type |= MapStrided | MapDescribed;
    ++Described;
  }
  Site.setTypes(Types);
  return Described;
}

} // namespace

Error describeSections(Module &M) {
  if (!M.getFunction(abi::SectionMarker))
    return Error::success();
  for (Function &F : M) {
    const CallList Markers = callsIn(F, abi::SectionMarker);
    unsigned Described = 0;
    for (const MapSite &Site : MapSite::in(F, Role::Update))
      Described += describe(Site);
    if (!Markers.empty() && !Described)
      return createStringError(
          "in " + demangle(F.getName()) +
          ", a section with gaps has a form that Ferry does not know; "
          "update its contiguous parts one by one, or use omp_target_memcpy_rect");
    for (CallInst *Marker : Markers) {
      Marker->replaceAllUsesWith(Marker->getArgOperand(0));
      Marker->eraseFromParent();
    }
  }
  return Error::success();
}

} // namespace ferry
