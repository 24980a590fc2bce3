#include "libomptarget/mapping/DataEnvironment.h"

#include "libomptarget/device/Device.h"
#include "libomptarget/mapping/PlanningSteps.h"

namespace ferry {

llvm::Error DataEnvironment::enter(Construct &Work, Queue &Through, EntryKind Kind) {
  if (llvm::Error Err = planEntry(Table, Target, Work, Kind))
    return Err;
  if (Work.Steps.Carried || Work.Steps.Inbound.empty())
    return llvm::Error::success();
  if (llvm::Error Err = sendToDevice(Work.Steps.Inbound, Through))
    return withContext(std::move(Err), "cannot copy to the device");
  finishEntry(Table, Work.Steps);
  return llvm::Error::success();
}

llvm::Error DataEnvironment::exit(Construct &Work, Queue &Through) {
  if (llvm::Error Err = planExit(Table, Work))
    return Err;
  return depart(Work.Steps, Through, {});
}

llvm::Error DataEnvironment::exitRegion(Construct &Work, Queue &Through, const Mirror &Arrived) {
  planRegionExit(Table, Work);
  return depart(Work.Steps, Through, Arrived);
}

llvm::Error DataEnvironment::depart(Plan &Steps, Queue &Through, const Mirror &Arrived) {
  if (!Steps.Outbound.empty()) {
    if (llvm::Error Err = fetchToHost(Steps.Outbound, Through, Arrived))
      return withContext(std::move(Err), "cannot copy from the device");
    finishExit(Table, Steps);
  }
  for (const Block &Vacant : Steps.Vacated)
    Target.release(reinterpret_cast<void *>(Vacant.Address), Vacant.Size);
  return llvm::Error::success();
}

llvm::Error DataEnvironment::update(Construct &Work, Queue &Through) {
  if (llvm::Error Err = planUpdate(Table, Work))
    return Err;
  if (llvm::Error Err = sendToDevice(Work.Steps.Inbound, Through))
    return withContext(std::move(Err), "cannot copy to the device");
  if (llvm::Error Err = fetchToHost(Work.Steps.Outbound, Through))
    return withContext(std::move(Err), "cannot copy from the device");
  return llvm::Error::success();
}

uintptr_t DataEnvironment::translate(ReaderSlot &Slot, uintptr_t Host) const {
  BigReaderLock::Reader Held(Table.Lock, Slot);
  const Mapping *Found = Table.find(Host, 1);
  return Found ? Found->toDevice(Host) : 0;
}

bool DataEnvironment::holdsAnyOf(const Construct &Work) const {
  BigReaderLock::Reader Held(Table.Lock, *Work.Slot);
  return std::ranges::any_of(Work.Items, [&](const MapItem &Item) {
    return !Item.has(MapLiteral | MapPrivate) && Table.find(Item.Begin, Item.Size);
  });
}

bool DataEnvironment::addPermanent(const Mapping &Value) {
  MappingTable::Writer Held(Table.Lock);
  if (Table.find(Value.Begin, Value.size()))
    return false;
  Table.insert(Value);
  return true;
}

bool DataEnvironment::removePermanent(uintptr_t Begin, Mapping::Origin From) {
  MappingTable::Writer Held(Table.Lock);
  MapItem FirstByte{Begin, Begin, 1, 0};
  awaitItems(Table, Held, {&FirstByte, 1});
  recallLoans(Table);
  Mapping *Found = Table.find(Begin, 1);
  if (!Found || Found->Begin != Begin || Found->From != From || Found->Holds > 0)
    return false;
  Table.erase(*Found);
  return true;
}

} // namespace ferry
