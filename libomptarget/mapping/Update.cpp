#include "libomptarget/mapping/PlanningSteps.h"

namespace ferry {
namespace {

llvm::Error resolve(MappingTable &Table, const Construct &Work, MapItem &Item) {
  Item.Entry = Table.find(Item.Begin, Item.Size);
  if (!Item.Entry)
    return Item.has(MapPresent) ? absentError("update", Work, Item, Table) : llvm::Error::success();
  if (!satisfies(*Item.Entry, Item))
    return overlapError("update", Work, Item, *Item.Entry);
  return llvm::Error::success();
}

void addPieces(Construct &Work, MapFlags Direction, Transfer &Into) {
  Work.Steps.Uses.clear();
  for (const MapItem &Item : Work.Items) {
    if (!Item.Entry || !Item.has(Direction))
      continue;
    Use &Used = Work.Steps.useOf(*Item.Entry);
    if (Direction == MapFrom)
      addReturn(Into, Used, Item);
    else
      addItem(Into, Used, Item, false);
  }
}

} // namespace

llvm::Error planUpdate(MappingTable &Table, Construct &Work) {
  Plan &Steps = Work.Steps;
  Steps.clear();
  {
    MappingTable::Writer Held(Table.Lock);
    awaitItems(Table, Held, Work.Items);
    for (MapItem &Item : Work.Items)
      if (Item.has(MapTo | MapFrom) && !Item.has(MapLiteral))
        if (llvm::Error Err = resolve(Table, Work, Item))
          return Err;
    if (trace::isOn())
      noteItems(Work);
    addPieces(Work, MapTo, Steps.Inbound);
    addPieces(Work, MapFrom, Steps.Outbound);
    keepDevicePointers(Table, Steps.Inbound);
    keepHostPointers(Table, Steps.Outbound);
  }
  Steps.Inbound.merge();
  Steps.Outbound.merge();
  return llvm::Error::success();
}

} // namespace ferry
