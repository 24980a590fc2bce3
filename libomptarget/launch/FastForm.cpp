#include "libomptarget/launch/FastForm.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"

#include <cstring>

namespace ferry {
namespace {

struct Parameter {
  uint32_t Index;
  MapItem *Item;
  const Mapping *Present;
  uintptr_t Begin, End; ///< All that the kernel may reach through it, on the host.

  bool isIn(uint32_t Set) const { return Set >> Index & 1; }
  bool overlaps(uintptr_t From, uintptr_t To) const { return From < End && Begin < To; }
};

/// Whether the kernel would find a new copy of the host's bytes, and by no other way.
bool canCarry(const Parameter &Each, uint32_t Room, std::span<const MapItem> Items) {
  const MapItem &Item = *Each.Item;
  return !Each.Present && Item.has(MapTo) && !Item.has(MapPresent) && Item.Base == Item.Begin &&
         !Item.Pointer && Item.Size <= Room && llvm::none_of(Items, [&](const MapItem &Other) {
           return &Other != &Item && !Other.has(MapLiteral) &&
                  (Each.overlaps(Other.Begin, Other.Begin + std::max<size_t>(Other.Size, 1)) ||
                   Each.overlaps(Other.Pointer, Other.Pointer + 1));
         });
}

bool holds(const abi::KernelTraits &Traits, const Parameter &Each,
           llvm::ArrayRef<Parameter> Earlier, std::span<const MapItem> Items) {
  // A pointer of the program's own may lead anywhere.
  if (Each.Item->has(MapLiteral) || Each.Begin == Each.End ||
      (Each.Present && Each.Present->From == Mapping::Origin::Associated))
    return false;
  if (Each.isIn(Traits.Carried))
    return canCarry(Each, abi::CarriedSlot(Traits.Carried, Each.Index).Bytes, Items);
  // A new copy is aligned as the original is.
  const uintptr_t Address =
      Each.Present ? Each.Present->toDevice(Each.Item->Base) : Each.Item->Base;
  if (Each.isIn(Traits.Aligned) && Address % abi::FastAlignment != 0)
    return false;
  return !Each.isIn(Traits.Apart) || llvm::none_of(Earlier, [&](const Parameter &Other) {
    return Other.isIn(Traits.Apart) && (Each.isIn(Traits.Written) || Other.isIn(Traits.Written)) &&
           Each.overlaps(Other.Begin, Other.End);
  });
}

using Parameters = llvm::SmallVector<Parameter, 32>;

/// Fills All with the parameters of which something is assumed, as long as it holds.
bool allHolds(const abi::KernelTraits &Traits, const MappingTable &Table, Construct &Work,
              Parameters &All) {
  const BigReaderLock::Reader Held(Table.Lock, *Work.Slot);
  for (uint32_t Index = 0; MapItem &Item : Work.Items) {
    Index += Item.has(MapParameter);
    if (!Item.has(MapParameter) || Index >= 32 ||
        !((Traits.Apart | Traits.Aligned | Traits.Carried) >> Index & 1))
      continue;
    const Mapping *Present =
        Item.has(MapLiteral | MapPrivate) ? nullptr : Table.find(Item.Begin, Item.Size);
    if (Present && Present->InTransit)
      return false;
    const Parameter Next{Index, &Item, Present, Present ? Present->Begin : Item.Begin,
                         Present ? Present->End : Item.Begin + Item.Size};
    if (!holds(Traits, Next, All, Work.Items))
      return false;
    All.push_back(Next);
  }
  return true;
}

} // namespace

bool mayTally(const abi::KernelTraits &Traits, const MappingTable &Table, Construct &Work) {
  Parameters All;
  return allHolds({.Apart = Traits.Reached, .Written = Traits.Tallied}, Table, Work, All) &&
         llvm::all_of(All, [&](const Parameter &Each) {
           return !Each.isIn(Traits.Tallied) || Each.End - Each.Item->Base <= Traits.TallyBytes;
         });
}

void chooseForm(const abi::KernelTraits &Traits, const MappingTable &Table, Construct &Work,
                abi::LaunchBlock &Block, bool DropsCarried) {
  Parameters All;
  if (!allHolds(Traits, Table, Work, All))
    return;
  Block.TakesFastForm = true;
  for (const Parameter &Each : All) {
    if (!Each.isIn(Traits.Carried))
      continue;
    std::memcpy(Block.Inline + abi::CarriedSlot(Traits.Carried, Each.Index).Offset,
                reinterpret_cast<const void *>(Each.Begin), Each.Item->Size);
    if (DropsCarried)
      Each.Item->Flags = MapLiteral | MapParameter;
  }
}

} // namespace ferry
