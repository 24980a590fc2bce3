#include "libomptarget/mapping/PlanningSteps.h"

namespace ferry {
namespace {

bool isInTransit(MappingTable &Table, uintptr_t Begin, size_t Size) {
  const Mapping *Found = Table.find(Begin, Size);
  return Found && Found->InTransit;
}

bool namesTransit(MappingTable &Table, const MapItem &Item) {
  if (Item.has(MapLiteral | MapPrivate))
    return false;
  return isInTransit(Table, Item.Begin, Item.Size) ||
         (Item.Pointer && isInTransit(Table, Item.Pointer, sizeof(void *)));
}

template <typename F> void addPatches(MappingTable &Table, Transfer &Work, F ValueOf) {
  for (const Piece &Each : Work.Pieces)
    if (Each.Entry->HasAttachments)
      Table.forEachAttachment(
          Each.Host, Each.Host + Each.Size, [&](uintptr_t Pointer, uintptr_t OnDevice) {
            if (Each.Entry->contains(Pointer, sizeof(void *)))
              Work.Patches.emplace_back(Each.Entry->toDevice(Pointer), ValueOf(Pointer, OnDevice));
          });
}

} // namespace

void awaitItems(MappingTable &Table, MappingTable::Writer &Held, std::span<const MapItem> Items) {
  while (Table.hasTransit() &&
         std::ranges::any_of(Items, [&](const MapItem &Item) { return namesTransit(Table, Item); }))
    Table.awaitTransit(Held);
}

[[gnu::flatten]] void keepDevicePointers(MappingTable &Table, Transfer &Inbound) {
  addPatches(Table, Inbound, [](uintptr_t, uintptr_t OnDevice) { return OnDevice; });
}

[[gnu::flatten]] void keepHostPointers(MappingTable &Table, Transfer &Outbound) {
  addPatches(Table, Outbound, [](uintptr_t Pointer, uintptr_t) { return pointerAt(Pointer); });
}

} // namespace ferry
