#include "libomptarget/mapping/check/Watched.h"

#include "libomptarget/device/Device.h"
#include "libomptarget/image/SourceText.h"
#include "libomptarget/mapping/Explanations.h"
#include "libomptarget/mapping/Margins.h"
#include "libomptarget/mapping/SiteText.h"

namespace ferry::check {
namespace {

/// The item for whose sake a byte of the host has been copied back.
const MapItem *findReturned(const Construct &Work, uintptr_t Host) {
  const auto Found = std::ranges::find_if(Work.Items, [&](const MapItem &Item) {
    return Item.has(MapFrom) && Host - Item.Begin < Item.Size;
  });
  return Found == Work.Items.end() ? nullptr : &*Found;
}

bool isSectionOfMany(llvm::StringRef Name) { return Name.ends_with("]") && !Name.ends_with(":1]"); }

} // namespace

Watched::Watched(const Mapping &Entry, uint64_t Seed)
    : Entry(Entry), Storage(Entry.Storage ? *Entry.Storage : Block{Entry.Device, Entry.size()}),
      Seed(Seed), Copied(host(), Entry.Device) {
  this->Entry.Name = lastingCopy(Entry.Name);
  this->Entry.Storage = nullptr;
  Storage.MadeAt.Where = lastingCopy(Storage.MadeAt.Where);
}

std::string Watched::describe() const {
  Mapping Whole = Entry;
  Block Own = Storage;
  Whole.Storage = &Own;
  return ferry::describe(Whole);
}

std::string Watched::name() const { return itemName(Entry.Name); }

// AddressSanitizer would report Ferry's own copies, and finds more by itself.
std::vector<Watched::Margin> Watched::margins(const Queue &Through) const {
  if (Entry.isPermanent() || isSanitized(Through.device()))
    return {};
  const uintptr_t End = Entry.toDevice(Entry.End);
  return {{End, blockEnd() - End, "past the end"},
          {blockBegin(), Entry.Device - blockBegin(), "before the start"}};
}

llvm::Error Watched::prepare(Queue &Through, bool IsSentWhole) {
  for (const Margin &Each : margins(Through))
    if (llvm::Error Err = Pattern::forMargins(Seed).fill(Through, Each.Device, Each.Size))
      return Err;
  HasSnapshot = true;
  if (IsSentWhole)
    return llvm::Error::success();
  Copied.takeFromHost(host());
  MayBeUnwritten = true;
  return Pattern::forData(Seed).fill(Through, Entry.Device, Entry.size());
}

void Watched::didCopy(const Piece &Moved) {
  const HostRange Part{Moved.Host, Moved.Host + Moved.Size};
  if (Entry.contains(Part.Begin, Part.size()))
    Copied.takeFromHost(Part);
}

llvm::Error Watched::checkMargins(Queue &Through, const char *Culprit) const {
  for (const Margin &Each : margins(Through)) {
    llvm::Expected<std::vector<std::byte>> Bytes = readDevice(Through, Each.Device, Each.Size);
    if (!Bytes)
      return Bytes.takeError();
    if (std::optional<Extent> Changed = Pattern::forMargins(Seed).findChanged(Each.Device, *Bytes))
      return makeError(llvm::Twine(Culprit) + " wrote " + Each.Side + " of " + describe() +
                       ", to " +
                       Changed->describe(static_cast<ptrdiff_t>(Each.Device - Entry.Device)) +
                       "; check the indices, or map a larger section");
  }
  return llvm::Error::success();
}

void Watched::checkWritten(const Construct &Work, const Piece &Arrived,
                           int32_t DeviceNumber) const {
  if (!MayBeUnwritten)
    return;
  const std::optional<Extent> Intact = Pattern::forData(Seed).findIntact(
      Arrived.Device, {reinterpret_cast<const std::byte *>(Arrived.Host), Arrived.Size},
      isSectionOfMany(name()));
  if (!Intact)
    return;
  const MapItem *Asked = findReturned(Work, Arrived.Host + Intact->First);
  const MapItem Item = Asked ? *Asked : MapItem{0, Entry.Begin, Entry.size(), 0, 0, Entry.Name};
  warnOnceAt(Work.At, "unwritten " + itemName(Item.Name), [&] {
    const auto Shift = static_cast<ptrdiff_t>(Arrived.Host - Item.Begin);
    const Extent Own{Intact->First + Shift,
                     std::min<ptrdiff_t>(Intact->Last + Shift, Item.Size - 1)};
    const bool IsWhole = Own.First == 0 && Own.Last == static_cast<ptrdiff_t>(Item.Size - 1);
    return describeItem(Item.Name, Item.Begin, Item.Size) + " is copied back from device " +
           std::to_string(DeviceNumber) + ", but nothing there has written " +
           (IsWhole ? "it" : "all of " + Own.describe(0)) +
           "; if the host needs those values, write them in a region, or map them with 'to' as "
           "well";
  });
}

llvm::Error Watched::checkFresh(const Construct &Work, HostRange Part, Queue &Through) {
  if (!std::exchange(HasSnapshot, true))
    if (llvm::Error Err = Copied.takeFromDevice(Through))
      return Err;
  std::optional<Extent> Stale;
  if (llvm::Error Err = Copied.findStale(Part, Through).moveInto(Stale))
    return Err;
  if (Stale)
    warnOnceAt(Work.At, "stale " + name(), [&] {
      return "the host has changed " + describe() + ", in " + Stale->describe(0) + ", and device " +
             std::to_string(Through.device().number()) + " still has the old values; if " +
             (Entry.isPermanent() ? "this region or a later one" : "this region") +
             " reads them, send them first with 'target update to'";
    });
  return llvm::Error::success();
}

} // namespace ferry::check
