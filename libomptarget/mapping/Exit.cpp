#include "libomptarget/mapping/PlanningSteps.h"

#include "llvm/ADT/STLExtras.h"

namespace ferry {
namespace {

void dropHold(Use &Used) {
  Used.Entry->Holds -= !Used.CountsHold && Used.Entry->Holds > 0;
  Used.CountsHold = true;
}

void dropReference(Use &Used, const MapItem &Item, bool EndsScope) {
  Mapping &Entry = *Used.Entry;
  if (Entry.Yielded && Item.has(MapYields) && Item.has(MapReached)) [[unlikely]] {
    Entry.Yielded -= !Used.CountsReference;
    Used.CountsReference = true;
    return;
  }
  if (Item.has(MapDelete))
    Entry.References = 0;
  Entry.References -= !Used.CountsReference && Entry.References > 0;
  Entry.Scopes -= EndsScope && !Used.CountsReference && Entry.Scopes > 0;
  Entry.Scopes = std::min<uint32_t>(Entry.Scopes, Entry.References);
  Used.CountsReference = true;
}

llvm::Error release(MappingTable &Table, Construct &Work, MapItem &Item) {
  Mapping *Found = Table.find(Item.Begin, Item.Size);
  if (!Found)
    return Item.has(MapPresent) ? absentError("unmap", Work, Item, Table) : llvm::Error::success();
  // The members of a span may have been mapped one by one, and then release themselves.
  if (!satisfies(*Found, Item))
    return Item.has(MapSpan) ? llvm::Error::success() : overlapError("unmap", Work, Item, *Found);
  if (Item.has(MapPointerHolder) && Found->From != Mapping::Origin::Pointer)
    return llvm::Error::success();
  Item.Entry = Found;
  if (Item.has(MapHold))
    dropHold(Work.Steps.useOf(*Found));
  else
    dropReference(Work.Steps.useOf(*Found), Item, Work.IsScope);
  return llvm::Error::success();
}

/// Backwards: items mostly ascend, so no key moves in its node, and the records are reused in
/// order.
void eraseDying(MappingTable &Table, Plan &Steps) {
  for (const Use &Used : llvm::reverse(Steps.Uses))
    if (Used.IsDying)
      if (std::optional<Block> Vacant = Table.erase(*Used.Entry))
        Steps.Vacated.push_back(*Vacant);
  Table.wakeWaiters();
}

/// What follows once the counts are down: copies back, and the end of unreferenced entries.
[[gnu::flatten]] void planDepartures(MappingTable &Table, Construct &Work) {
  Plan &Steps = Work.Steps;
  for (Use &Used : Steps.Uses) {
    const Mapping &Entry = *Used.Entry;
    Used.IsDying = Entry.References == 0 && Entry.Holds == 0 && !Entry.isPermanent();
  }
  if (trace::isOn())
    noteDyingEntries(Steps);
  for (const MapItem &Item : Work.Items) {
    if (!Item.has(MapFrom) || !Item.Entry)
      continue;
    Use &Used = Steps.useOf(*Item.Entry);
    if (Used.IsDying || Item.has(MapAlways))
      addReturn(Steps.Outbound, Used, Item);
  }
  if (Steps.Outbound.empty())
    return eraseDying(Table, Steps);
  keepHostPointers(Table, Steps.Outbound);
  for (const Use &Used : Steps.Uses)
    if (Used.IsDying)
      Table.beginTransit(*Used.Entry);
}

/// A recalled loan left one hold for each item, where a region has one for each entry.
void adoptLoan(Construct &Work) {
  Work.Steps.clear();
  for (const MapItem &Item : Work.Items)
    if (Item.Entry) {
      Use &Used = Work.Steps.useOf(*Item.Entry);
      Item.Entry->Holds -= Used.CountsHold;
      Used.CountsHold = true;
    }
}

} // namespace

llvm::Error planExit(MappingTable &Table, Construct &Work) {
  Work.Steps.clear();
  {
    MappingTable::Writer Held(Table.Lock);
    awaitItems(Table, Held, Work.Items);
    recallLoans(Table);
    for (MapItem &Item : Work.Items)
      if (Item.isCounted())
        if (llvm::Error Err = release(Table, Work, Item))
          return Err;
    if (trace::isOn())
      noteItems(Work);
    planDepartures(Table, Work);
  }
  Work.Steps.Outbound.merge();
  return llvm::Error::success();
}

void planRegionExit(MappingTable &Table, Construct &Work) {
  std::vector<Use> &Uses = Work.Steps.Uses;
  {
    MappingTable::Writer Held(Table.Lock);
    if (Uses.empty())
      adoptLoan(Work);
    // What the region only looked at may be gone by now.
    std::erase_if(Uses, [](const Use &Used) { return !Used.CountsHold; });
    // Another construct may be attaching a pointer in an entry that the region holds.
    while (Table.hasTransit() && std::ranges::any_of(Uses, [](const Use &Used) {
             return Used.Entry->InTransit && !Used.IsMoving;
           }))
      Table.awaitTransit(Held);
    recallLoans(Table);
    for (uint32_t Index = 0; Use &Used : Uses) {
      Used.Entry->UseIndex = Index++;
      Used.LastPiece = Use::NoPiece;
      --Used.Entry->Holds;
    }
    planDepartures(Table, Work);
  }
  Work.Steps.Outbound.merge();
}

void finishExit(MappingTable &Table, Plan &Steps) {
  MappingTable::Writer Held(Table.Lock);
  eraseDying(Table, Steps);
}

} // namespace ferry
