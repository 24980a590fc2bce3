#include "libomptarget/runtime/UnifiedMemory.h"

#include "libomptarget/device/HostRange.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"

namespace ferry {
namespace {

constexpr uint64_t MapClose = 0x400;

HostRange rangeOf(const MapItem &Item) {
  return {Item.Begin, Item.Begin + std::max<size_t>(Item.Size, 1)};
}

/// `close` is a hint. A kernel that reaches the item through a struct or a pointer in the host's
/// memory would miss the copy, and the copy's return would then undo its writes.
bool deservesCopy(std::span<const MapItem> Items, size_t Index) {
  const MapItem &Item = Items[Index];
  if (!Item.has(MapClose) || Item.has(MapMemberOf | MapPointerAndObject))
    return false;
  std::span<const MapItem> Later = Items.subspan(Index + 1);
  if (!Later.empty() && Later.front().has(MapMemberOf))
    return false;
  return Item.has(MapParameter) || llvm::none_of(Later, [&](const MapItem &Other) {
           return Other.has(MapAttach) && Other.Begin == Item.Begin;
         });
}

} // namespace

void shareHostStorage(const MappingTable &Table, Construct &Work) {
  llvm::SmallVector<HostRange> Copied;
  for (size_t Index = 0; Index < Work.Items.size(); ++Index)
    if (deservesCopy(Work.Items, Index))
      Copied.push_back(rangeOf(Work.Items[Index]));

  BigReaderLock::Reader Held(Table.Lock, *Work.Slot);
  for (MapItem &Item : Work.Items) {
    auto Overlaps = [&](HostRange Other) { return Other.overlaps(rangeOf(Item)); };
    if (Item.has(MapLiteral | MapPrivate) || llvm::any_of(Copied, Overlaps) ||
        Table.find(Item.Begin, Item.Size))
      continue;
    Item.Size = 0;
    Item.Flags &= ~MapPresent;
  }
}

} // namespace ferry
