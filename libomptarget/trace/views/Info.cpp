/// \file
/// LIBOMPTARGET_INFO: LLVM's account of arguments, mappings, copies and launches.
#include "libomptarget/support/Messages.h"
#include "libomptarget/support/Settings.h"
#include "libomptarget/trace/views/Views.h"
#include "libomptarget/trace/views/Wording.h"

#include <atomic>
#include <mutex>

namespace ferry::trace {
namespace {

enum Bit : uint32_t {
  Arguments = 0x01,
  Existing = 0x02,
  Tables = 0x04,
  Changes = 0x08,
  Launches = 0x10,
  Copies = 0x20,
  Unmapped = 0x40
};

constinit std::atomic<uint32_t> Bits = 0;
constinit std::atomic<bool> IsSetByProgram = false;

bool shows(uint32_t AnyOf) { return (Bits.load(std::memory_order_relaxed) & AnyOf) != 0; }

template <typename... Values>
std::string line(const Event &Work, const char *Format, Values... Each) {
  return printed("omptarget device %d info: ", Work.Device->Number) + printed(Format, Each...) +
         "\n";
}

std::string placeOf(const Event &Work) {
  return printed("%s:%u", fileOf(Work.Where), lineOf(Work.Where));
}

std::string referencesOf(const Item &Each) {
  return Each.IsPermanent ? "INF" : std::to_string(Each.References);
}

const char *typeOf(const Item &Each) {
  if (Each.IsPrivate)
    return "firstprivate";
  if (Each.IsTo || Each.IsFrom)
    return !Each.IsFrom ? "to" : Each.IsTo ? "tofrom" : "from";
  return Each.IsLent || Each.Bytes == 0 ? "use_address" : "alloc";
}

const char *headingOf(Kind Construct) {
  switch (Construct) {
  case Kind::Region:
    return "Entering OpenMP kernel";
  case Kind::EnterData:
    return "Entering OpenMP data region";
  case Kind::ExitData:
    return "Exiting OpenMP data region";
  default:
    return "Updating OpenMP data";
  }
}

std::string argumentLines(const Event &Construct, std::span<const Item> Items) {
  std::string Text = line(Construct, "%s at %s with %zu arguments:", headingOf(Construct.What),
                          placeOf(Construct).c_str(), Items.size());
  for (const Item &Each : Items)
    Text += line(Construct, "%s(%s)[%lu]%s", typeOf(Each), textOf(Each.Name), Each.Bytes,
                 Each.IsImplicit ? " (implicit)" : "");
  return Text;
}

std::string mappingLines(const Event &Construct, std::span<const Item> Items) {
  std::string Text;
  uintptr_t CreatedBegin = 0, CreatedEnd = 0;
  for (const Item &Each : Items) {
    if (!Each.DeviceAddress) {
      if (shows(Unmapped) && Construct.What != Kind::ExitData)
        Text += line(Construct, "variable %s does not have a valid device counterpart",
                     textOf(Each.Name));
      continue;
    }
    // A struct's members follow the span that has made their entry.
    const bool Creates = Each.IsNew && Each.Bytes &&
                         (Each.HostAddress < CreatedBegin || Each.HostAddress >= CreatedEnd);
    if (Creates)
      CreatedEnd = (CreatedBegin = Each.HostAddress) + Each.Bytes;
    if (!shows(Creates ? Changes : Existing))
      continue;
    const char *Verb = Creates           ? "Creating new map entry"
                       : Each.IsImplicit ? "Mapping exists (implicit)"
                                         : "Mapping exists";
    Text += line(Construct,
                 "%s with HstPtrBegin=0x%016lx, TgtPtrBegin=0x%016lx, Size=%lu, DynRefCount=%s, "
                 "HoldRefCount=%u, Name=%s",
                 Verb, Each.HostAddress, Each.DeviceAddress, Each.Bytes, referencesOf(Each).c_str(),
                 Each.Holds, textOf(Each.Name));
  }
  return Text;
}

std::string tableLines(const Event &Construct, std::span<const Item> Entries) {
  if (Entries.empty())
    return line(Construct, "OpenMP Host-Device pointer mappings table empty after block at %s",
                placeOf(Construct).c_str());
  std::string Text =
      line(Construct,
           "OpenMP Host-Device pointer mappings after block at %s:", placeOf(Construct).c_str()) +
      line(Construct, "%-18s %-18s Size (B) DynRefCount HoldRefCount Declaration", "Host Ptr",
           "Target Ptr");
  for (const Item &Each : Entries)
    Text += line(Construct, "0x%016lx 0x%016lx %-8lu %-11s %-12u %s", Each.HostAddress,
                 Each.DeviceAddress, Each.Bytes, referencesOf(Each).c_str(), Each.Holds,
                 textOf(Each.Name));
  return Text;
}

std::string stepLine(const Event &Work) {
  const char *Name = textOf(Work.Name);
  if (Work.What == Kind::Launch && shows(Launches))
    return line(Work, "Launching kernel %s with %lu blocks and %lu threads",
                Work.Launch.Kernel->Name.c_str(), product(Work.Launch.Teams),
                product(Work.Launch.Threads));
  if (Work.What == Kind::Upload && shows(Copies))
    return line(Work,
                "Copying data from host to device, HstPtr=0x%016lx, TgtPtr=0x%016lx, Size=%lu, "
                "Name=%s",
                Work.HostAddress, Work.DeviceAddress, Work.Bytes, Name);
  if (Work.What == Kind::Download && shows(Copies))
    return line(Work,
                "Copying data from device to host, TgtPtr=0x%016lx, HstPtr=0x%016lx, Size=%lu, "
                "Name=%s",
                Work.DeviceAddress, Work.HostAddress, Work.Bytes, Name);
  if (Work.What == Kind::Free && Work.HostAddress && shows(Changes))
    return line(Work,
                "Removing map entry with HstPtrBegin=0x%016lx, TgtPtrBegin=0x%016lx, Size=%lu, "
                "Name=%s",
                Work.HostAddress, Work.DeviceAddress, Work.Bytes, Name);
  return {};
}

class Info final : public Sink {
public:
  Needs needs() const override {
    return {.Items = shows(Arguments | Existing | Changes | Unmapped), .Tables = shows(Tables)};
  }

  void begin(const Event &Work) override { printText(stepLine(Work)); }

  void list(Listing What, const Event &Construct, std::span<const Item> Items) override {
    if (What == Listing::Arguments && shows(Arguments))
      printText(argumentLines(Construct, Items));
    else if (What == Listing::Mapped)
      printText(mappingLines(Construct, Items));
    else if (What == Listing::Table && shows(Tables))
      printText(tableLines(Construct, Items));
  }
};

void show(uint32_t Chosen) {
  static std::once_flag Added;
  Bits = Chosen;
  if (Chosen)
    std::call_once(Added, [] { addSink(std::make_unique<Info>()); });
  reviewNeeds();
}

} // namespace

void startInfo() {
  if (!IsSetByProgram)
    show(numberSetting("LIBOMPTARGET_INFO").value_or(0));
}

void setInfoBits(uint32_t Chosen) {
  IsSetByProgram = true;
  show(Chosen);
}

} // namespace ferry::trace
