/// \file
/// LIBOMPTARGET_PLUGIN_PROFILE: at exit, Intel's table of times for each device and thread.
#include "libomptarget/support/Messages.h"
#include "libomptarget/support/Settings.h"
#include "libomptarget/trace/views/Tally.h"
#include "libomptarget/trace/views/Views.h"
#include "libomptarget/trace/views/Wording.h"

#include <map>

namespace ferry::trace {
namespace {

constexpr size_t Width = 118;

struct Unit {
  const char *Name;
  double Nanoseconds;
};

/// In alphabetical order, which is the table's. Each kernel has a row of its own.
constexpr std::pair<Kind, const char *> RowNames[] = {{Kind::ImageLoad, "Compiling"},
                                                      {Kind::Allocate, "DataAlloc"},
                                                      {Kind::DeviceCopy, "DataExchange"},
                                                      {Kind::Fill, "DataFill"},
                                                      {Kind::Download, "DataRead (Device to Host)"},
                                                      {Kind::Upload, "DataWrite (Host to Device)"},
                                                      {Kind::Launch, "Kernel"},
                                                      {Kind::ImageLink, "Linking"},
                                                      {Kind::EntriesInit, "OffloadEntriesInit"}};

struct Row {
  Tally OnHost;
  Tally OnDevice;
};

struct ByName {
  bool operator()(const KernelFacts *Left, const KernelFacts *Right) const {
    return Left != Right && Left->Name < Right->Name;
  }
};

/// One thread's work on one device.
struct Table {
  const DeviceFacts *Device = nullptr;
  std::array<Row, KindCount> ByKind;
  std::map<const KernelFacts *, Row, ByName> Kernels;
};

std::string rule(char Stroke) { return std::string(Width, Stroke) + "\n"; }
std::string labelled(const std::string &Name, const std::string &Rest) {
  return printed("%-26s: ", Name.c_str()) + Rest + "\n";
}
std::string kernelLabel(size_t Index) { return "Kernel " + std::to_string(Index); }

class IntelTable final : public Sink {
public:
  explicit IntelTable(Unit Shown) : Shown(Shown) {}

  Needs needs() const override { return {.Records = true, .DeviceTimes = true}; }

  void record(const Event &Done) override {
    if (std::ranges::find(RowNames, Done.What, &std::pair<Kind, const char *>::first) ==
        std::end(RowNames))
      return;
    Table &Own = Tables[{Done.Device->Number, Done.Thread}];
    Own.Device = Done.Device;
    Row &Into = Done.What == Kind::Launch ? Own.Kernels[Done.Launch.Kernel]
                                          : Own.ByKind[static_cast<size_t>(Done.What)];
    Into.OnHost.add(Done.OnHost.length());
    Into.OnDevice.add(Done.OnDevice.length());
  }

  void finish(Ending) override {
    for (const auto &[Key, Each] : Tables)
      printText(heading(Each, Key.second) + rows(Each) + rule('='));
  }

private:
  std::string heading(const Table &Own, uint32_t Thread) const {
    std::string Text = rule('=');
    Text +=
        printed("LIBOMPTARGET_PLUGIN_PROFILE(%s) for OMP DEVICE(%d) %s, Thread %u\n",
                Own.Device->Plugin.c_str(), Own.Device->Number, &Own.Device->Info.Name[0], Thread);
    Text += rule('-');
    for (size_t Index = 0; const auto &[Kernel, Times] : Own.Kernels)
      Text += labelled(kernelLabel(Index++), Kernel->Name);
    if (!Own.Kernels.empty())
      Text += rule('-');
    Text += labelled("", printed("Host Time (%s)%24sDevice Time (%s)", Shown.Name, "", Shown.Name));
    const std::string Columns = "     Total   Average       Min       Max";
    return Text + labelled("Name", Columns + Columns + "     Count") + rule('-');
  }

  std::string rows(const Table &Own) const {
    std::string Text;
    for (const auto &[What, Name] : RowNames) {
      if (const Row &Times = Own.ByKind[static_cast<size_t>(What)]; Times.OnHost.Count)
        Text += labelled(Name, figures(Times));
      if (What == Kind::Launch)
        for (size_t Index = 0; const auto &[Kernel, Times] : Own.Kernels)
          Text += labelled(kernelLabel(Index++), figures(Times));
    }
    return Text;
  }

  /// A figure that outgrows its ten columns still has a space before it.
  std::string figures(const Row &Times) const {
    std::string Text;
    for (const Tally &Each : {Times.OnHost, Times.OnDevice})
      Text += printed(" %9.2f %9.2f %9.2f %9.2f", Each.Total / Shown.Nanoseconds,
                      Each.average() / Shown.Nanoseconds, Each.Least / Shown.Nanoseconds,
                      Each.Most / Shown.Nanoseconds);
    return Text + printed(" %9.2f", static_cast<double>(Times.OnHost.Count));
  }

  const Unit Shown;
  std::map<std::pair<int32_t, uint32_t>, Table> Tables; ///< By device and thread.
};

} // namespace

std::unique_ptr<Sink> makeIntelTable() {
  const uint64_t Choice = numberSetting("LIBOMPTARGET_PLUGIN_PROFILE").value_or(0);
  if (Choice == 0)
    return nullptr;
  return std::make_unique<IntelTable>(Choice == 1 ? Unit{"msec", 1e6} : Unit{"usec", 1e3});
}

} // namespace ferry::trace
