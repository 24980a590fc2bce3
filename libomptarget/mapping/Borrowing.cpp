#include "libomptarget/mapping/PlanningSteps.h"

namespace ferry {
namespace {

bool isInTransit(const MappingTable &Table, uintptr_t Pointer) {
  const Mapping *Owner = Table.hasTransit() ? Table.find(Pointer, sizeof(void *)) : nullptr;
  return Owner && Owner->InTransit;
}

/// Whether the item's pointer is as the construct would leave it.
bool needsNoAttachment(const MappingTable &Table, const MapItem &Item) {
  if (isInTransit(Table, Item.Pointer))
    return false;
  // MapAttach acts only when something is new, and nothing is.
  return Item.has(MapAttach) || !Item.Entry || Table.isAttached(Item.Pointer, Item.deviceBase());
}

bool borrowItem(const MappingTable &Table, MapItem &Item) {
  if (Item.has(MapLiteral))
    return true;
  if (Item.has(MapPrivate | MapAlways))
    return false;
  Item.Entry = Table.find(Item.Begin, Item.Size);
  if (!Item.Entry)
    return Item.Size == 0 && !Item.has(MapPresent);
  return !Item.Entry->InTransit && satisfies(*Item.Entry, Item) &&
         (!Item.Pointer || needsNoAttachment(Table, Item));
}

} // namespace

bool borrow(const MappingTable &Table, Construct &Work) {
  Work.Steps.clear();
  ReaderSlot &Slot = *Work.Slot;
  BigReaderLock::Reader Held(Table.Lock, Slot);
  for (MapItem &Item : Work.Items)
    if (!borrowItem(Table, Item))
      return false;
  Slot.Borrower = &Work;
  Slot.Lender.store(&Table.Lock, std::memory_order_relaxed);
  return true;
}

bool endLoan(const MappingTable &Table, Construct &Work) {
  ReaderSlot &Slot = *Work.Slot;
  BigReaderLock::Reader Held(Table.Lock, Slot);
  bool IsStillLent = Slot.Lender.load(std::memory_order_relaxed) != nullptr;
  Slot.Lender.store(nullptr, std::memory_order_relaxed);
  return IsStillLent;
}

bool canBorrow(const MappingTable &Table, Construct &Work) {
  BigReaderLock::Reader Held(Table.Lock, *Work.Slot);
  return std::ranges::all_of(Work.Items, [&](MapItem Item) { return borrowItem(Table, Item); });
}

bool passLoan(const MappingTable &Table, Construct &Work, Construct &Into) {
  BigReaderLock::Reader Held(Table.Lock, *Work.Slot);
  auto IsLent = [](const Construct &Each) {
    return Each.Slot->Lender.load(std::memory_order_relaxed) != nullptr;
  };
  if (!IsLent(Work) || (!IsLent(Into) && !Into.Items.empty()))
    return false;
  for (const MapItem &Item : Work.Items) {
    auto IsAlike = [&](const MapItem &Old) {
      return Old.Begin == Item.Begin && Old.Size == Item.Size && Old.Flags == Item.Flags &&
             Old.Entry == Item.Entry;
    };
    if (Item.Entry && std::ranges::none_of(Into.Items, IsAlike))
      Into.Items.push_back(Item);
  }
  Into.Steps.clear();
  Into.Slot->Borrower = &Into;
  Into.Slot->Lender.store(&Table.Lock, std::memory_order_relaxed);
  Work.Slot->Lender.store(nullptr, std::memory_order_relaxed);
  return true;
}

void recallLoans(MappingTable &Table) {
  for (ReaderSlot *Slot = ReaderSlot::first(); Slot; Slot = Slot->Next) {
    if (Slot->Lender.load(std::memory_order_relaxed) != &Table.Lock)
      continue;
    for (const MapItem &Item : Slot->Borrower->Items)
      if (Item.Entry)
        ++Item.Entry->Holds;
    Slot->Lender.store(nullptr, std::memory_order_relaxed);
  }
}

} // namespace ferry
