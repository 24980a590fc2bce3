#include "compiler/host/Items.h"

#include "abi/MapFlags.h"
#include "compiler/reader/MapSites.h"

#include "llvm/IR/Operator.h"

using namespace llvm;

namespace ferry {
namespace {

void keepCopies(const MapSite &Site, const Task &Deferred) {
  IRBuilder<> Builder(Site.place());
  const SmallVector<uint64_t> Types = Site.types();
  for (auto [Item, Type] : enumerate(Types)) {
    if ((Type & (MapPrivate | MapTo | MapLiteral)) != (MapPrivate | MapTo))
      continue;
    Value *Original = Site.address(MapSite::Begin, Item), *Bytes = Site.bytes(Item);
    Value *Copy = Deferred.grow(Bytes, Builder);
    Builder.CreateMemCpy(Copy, Align(1), Original, Align(1), Bytes);
    // The captures of a lambda are items too, which name its fields.
    for (auto [Other, OtherType] : enumerate(Types))
      for (const MapSite::Address Which : {MapSite::Base, MapSite::Begin})
        if (Value *Address = Site.address(Which, Other);
            Other == Item ||
            ((OtherType & MapLiteral) && (OtherType & MapPointerAndObject) &&
             Address->stripInBoundsConstantOffsets() == Original->stripInBoundsConstantOffsets()))
          Site.setAddress(
              Which, Other,
              Builder.CreateGEP(Builder.getInt8Ty(), Copy,
                                Builder.CreatePtrDiff(Builder.getInt8Ty(), Address, Original)),
              Builder);
  }
}

/// Empty unless Address is a member's. That of a global's is a constant, which may show no field.
std::optional<uint64_t> offsetInStruct(Value *Address, const DataLayout &Layout) {
  APInt Offset(64, 0);
  const auto *Global =
      dyn_cast<GlobalVariable>(Address->stripAndAccumulateInBoundsConstantOffsets(Layout, Offset));
  const auto *Field = dyn_cast<GEPOperator>(Address);
  const bool IsMember = Global ? Global->getValueType()->isStructTy()
                               : Field && Field->getSourceElementType()->isStructTy();
  return IsMember ? std::optional(Offset.getZExtValue()) : std::nullopt;
}

/// Bytes may stand for anything.
bool holdsOnlyNumbers(const Type *Of) {
  if (Of->isAggregateType())
    return all_of(Of->subtypes(), holdsOnlyNumbers);
  return !Of->isPointerTy() && !Of->isIntegerTy(8);
}

/// Null unless Clang has computed Address in the construct itself.
const Type *typeAt(const Value *Address) {
  if (const auto *Element = dyn_cast<GetElementPtrInst>(Address))
    return Element->getResultElementType();
  if (const auto *Local = dyn_cast<AllocaInst>(Address))
    return Local->getAllocatedType();
  const auto *Global = dyn_cast<GlobalVariable>(Address->stripInBoundsConstantOffsets());
  return Global ? Global->getValueType() : nullptr;
}

void markNumbers(const MapSite &Site) {
  SmallVector<uint64_t> Types = Site.types();
  for (auto [Item, Flags] : enumerate(Types)) {
    // A struct's span has the address of its first member.
    const bool IsSpan =
        !(Flags & MapMemberOf) && Item + 1 < Types.size() && Types[Item + 1] & MapMemberOf;
    const Type *Held = typeAt(Site.address(MapSite::Begin, Item));
    if (!(Flags & (MapLiteral | MapReturn | MapAttach | MapStrided)) && !IsSpan && Held &&
        holdsOnlyNumbers(Held))
      Flags |= MapOnlyNumbers;
  }
  Site.setTypes(Types);
}

} // namespace

void markArraysOfNumbers(Module &M) {
  for (Function &F : M)
    for (const Role Kind : {Role::EnterData, Role::Launch})
      for_each(MapSite::in(F, Kind), markNumbers);
}

void keepPrivateCopies(Module &M) {
  for (Function &F : M)
    for (const MapSite &Site : MapSite::in(F, Role::Launch))
      if (const std::optional<Task> Deferred = Site.task())
        keepCopies(Site, *Deferred);
}

void markMemberPointers(Module &M) {
  for (Function &F : M)
    for (const MapSite &Site : MapSite::in(F, Role::EnterData)) {
      SmallVector<uint64_t> Types = Site.types();
      for (auto [Item, Type] : enumerate(Types))
        if (const auto Offset = Type & MapAttach ? offsetInStruct(Site.address(MapSite::Base, Item),
                                                                  M.getDataLayout())
                                                 : std::nullopt)
          Type |=
              MapMemberPointer |
              (*Offset <= MapMemberOffset >> MemberOffsetShift ? *Offset << MemberOffsetShift : 0);
      Site.setTypes(Types);
    }
}

} // namespace ferry
