#include "libomptarget/mapping/DataEnvironment.h"

#include "libomptarget/device/Device.h"
#include "libomptarget/image/SourceText.h"
#include "libomptarget/mapping/Margins.h"
#include "libomptarget/mapping/PlanningSteps.h"
#include "libomptarget/mapping/SiteText.h"
#include "libomptarget/mapping/check/Checker.h"

#include "llvm/ADT/StringExtras.h"

namespace ferry {
namespace {

/// A parcel is left for the launch to move.
llvm::Error send(Plan &Steps, Queue &Through) {
  auto Copy = [&]() -> llvm::Error {
    if (Steps.Carried || Steps.Inbound.empty())
      return llvm::Error::success();
    return withContext(sendToDevice(Steps.Inbound, Through), "cannot copy to the device");
  };
  if (!trace::isOn())
    return Copy();
  return reportMoves(Steps.Inbound, trace::Kind::Upload, Through, 0,
                     Steps.Carried ? UINTPTR_MAX : 0, Copy);
}

llvm::Error fetch(Plan &Steps, Queue &Through, const Mirror &Arrived) {
  auto Copy = [&] {
    return withContext(fetchToHost(Steps.Outbound, Through, Arrived),
                       "cannot copy from the device");
  };
  if (!trace::isOn())
    return Copy();
  return reportMoves(Steps.Outbound, trace::Kind::Download, Through, Arrived.Device, Arrived.end(),
                     Copy);
}

} // namespace

DataEnvironment::DataEnvironment(Device &Target)
    : Target(Target),
      Checks(Target.options().checks() ? std::make_unique<check::Checker>(Target, Table)
                                       : nullptr) {}

DataEnvironment::~DataEnvironment() = default;

llvm::Error DataEnvironment::upload(Construct &Work, Queue &Through) {
  llvm::Error Err = send(Work.Steps, Through);
  if (Checks && !Err) [[unlikely]]
    Checks->didSend(Work);
  return Err;
}

llvm::Error DataEnvironment::download(Construct &Work, Queue &Through, const Mirror &Arrived) {
  llvm::Error Err = fetch(Work.Steps, Through, Arrived);
  if (Checks && !Err) [[unlikely]]
    Checks->didFetch(Work);
  return Err;
}

llvm::Error DataEnvironment::enter(Construct &Work, Queue &Through, EntryKind Kind) {
  const uint64_t Began = trace::isOn() ? trace::now() : 0;
  if (llvm::Error Err = planEntry(Table, Target, Work, Kind))
    return Err;
  if (trace::isOn()) {
    const trace::Interval Planning = trace::since(Began);
    reportItems(Work.Steps);
    reportEntries(Work.Steps, trace::Kind::Allocate, Target, Planning);
  }
  if (Checks) [[unlikely]]
    if (llvm::Error Err = Checks->didAllocate(Work, Through))
      return Err;
  if (Target.options().PinsMappings == 1) [[unlikely]]
    for (const Use &Used : Work.Steps.Uses)
      if (Used.IsNew)
        Target.lock(reinterpret_cast<void *>(Used.Entry->Storage->Address),
                    reinterpret_cast<void *>(Used.Entry->Begin), Used.Entry->size());
  if (llvm::Error Err = upload(Work, Through))
    return Err;
  if (Checks || (!Work.Steps.Carried && !Work.Steps.Inbound.empty()))
    finishEntry(Table, Work.Steps);
  return llvm::Error::success();
}

llvm::Error DataEnvironment::exit(Construct &Work, Queue &Through) {
  if (llvm::Error Err = planExit(Table, Work))
    return Err;
  if (trace::isOn())
    reportItems(Work.Steps);
  if (Checks) [[unlikely]]
    Checks->didLeave(Work, /*IsRegion=*/false);
  return depart(Work, Through, {});
}

llvm::Error DataEnvironment::exitRegion(Construct &Work, Queue &Through, const Mirror &Arrived) {
  planRegionExit(Table, Work);
  if (Checks) [[unlikely]]
    Checks->didLeave(Work, /*IsRegion=*/true);
  return depart(Work, Through, Arrived);
}

llvm::Error DataEnvironment::depart(Construct &Work, Queue &Through, const Mirror &Arrived) {
  Plan &Steps = Work.Steps;
  if (!Steps.Outbound.empty()) {
    if (llvm::Error Err = download(Work, Through, Arrived))
      return Err;
    finishExit(Table, Steps);
  }
  const uint64_t Began = trace::isOn() ? trace::now() : 0;
  for (const Block &Vacant : Steps.Vacated)
    if (llvm::Error Err = release(Vacant, Through))
      return Err;
  if (trace::isOn())
    reportEntries(Steps, trace::Kind::Free, Target, trace::since(Began));
  return llvm::Error::success();
}

llvm::Error DataEnvironment::release(const Block &Vacant, Queue &Through) {
  if (Checks) [[unlikely]]
    if (llvm::Error Err = Checks->willRelease(Vacant, Through))
      return Err;
  if (isSanitized(Target)) [[unlikely]]
    unpoison(Vacant);
  if (Target.options().PinsMappings == 1) [[unlikely]]
    Target.unlock(reinterpret_cast<void *>(Vacant.Address));
  Target.release(reinterpret_cast<void *>(Vacant.Address), Vacant.Size, Vacant.From);
  return llvm::Error::success();
}

llvm::Error DataEnvironment::update(Construct &Work, Queue &Through) {
  if (llvm::Error Err = planUpdate(Table, Work))
    return Err;
  if (trace::isOn())
    reportItems(Work.Steps);
  if (llvm::Error Err = upload(Work, Through))
    return Err;
  return download(Work, Through, {});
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

bool DataEnvironment::holdsPartOf(ReaderSlot &Slot, const MapItem &Item) const {
  BigReaderLock::Reader Held(Table.Lock, Slot);
  const Mapping *Found = Table.find(Item.Begin, Item.Size);
  return Item.Size && Found && !Found->contains(Item.Begin, Item.Size);
}

bool DataEnvironment::addPermanent(const Mapping &Value) {
  if (!add(Value, std::nullopt))
    return false;
  if (Checks && Value.From == Mapping::Origin::Declared)
    Checks->didDeclare(Value);
  return true;
}

bool DataEnvironment::add(Mapping Value, const std::optional<Site> &At) {
  MappingTable::Writer Held(Table.Lock);
  if (Table.find(Value.Begin, Value.size()))
    return false;
  if (At)
    Value.Storage = &Table.createBlock({Value.Device, 0, 1, *At});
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
  const uintptr_t OnDevice = Found->Device;
  Table.erase(*Found);
  Held.unlock();
  if (Checks && From == Mapping::Origin::Declared)
    Checks->willUndeclare(OnDevice);
  return true;
}

llvm::Error DataEnvironment::associate(HostRange Host, uintptr_t OnDevice, const Site &At) {
  if (add({.Begin = Host.Begin,
           .End = Host.End,
           .Base = Host.Begin,
           .Device = OnDevice,
           .From = Mapping::Origin::Associated},
          At))
    return llvm::Error::success();
  return makeError("cannot map " + describeItem(nullptr, Host.Begin, Host.size()) +
                   ": some of them are present already, in " + describeOverlap(Host) +
                   "; remove that mapping first");
}

llvm::Error DataEnvironment::disassociate(uintptr_t Begin) {
  if (removePermanent(Begin, Mapping::Origin::Associated))
    return llvm::Error::success();
  const std::string Other = describeOverlap({Begin, Begin + 1});
  return makeError("cannot unmap 0x" + llvm::utohexstr(Begin, true) + ": " +
                   (Other.empty() ? "it is not mapped"
                                  : "it is not the start of an association that no construct "
                                    "uses, but lies in " +
                                        Other));
}

std::string DataEnvironment::describeOverlap(HostRange Host) const {
  const MappingTable::Writer Held(Table.Lock);
  const Mapping *Found = Table.find(Host.Begin, std::max<size_t>(Host.size(), 1));
  return Found ? describe(*Found) : "";
}

llvm::Error DataEnvironment::explain(llvm::Error Failure) const {
  if (!hasKind(Failure, ErrorKind::OutOfMemory))
    return Failure;
  const MappingTable::Writer Held(Table.Lock);
  return makeError(ErrorKind::OutOfMemory, llvm::toString(std::move(Failure)) + listLargest(Table));
}

void DataEnvironment::outlive(HostRange Code) {
  auto IsLeaving = [&](const void *Address) { return Code.overlaps(HostRange::of(Address, 1)); };
  const MappingTable::Writer Held(Table.Lock);
  Table.forEach([&](Mapping &Entry) {
    if (IsLeaving(Entry.Name))
      Entry.Name = lastingCopy(Entry.Name);
    if (!Entry.Storage)
      return;
    Site &At = Entry.Storage->MadeAt;
    if (IsLeaving(At.Where))
      At.Where = lastingCopy(At.Where);
    if (IsLeaving(At.ReturnAddress))
      At.ReturnAddress = nullptr;
  });
}

} // namespace ferry
