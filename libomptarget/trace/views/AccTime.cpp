/// \file
/// PGI_ACC_TIME: at exit, PGI's summary by file, function and line.
#include "libomptarget/support/Messages.h"
#include "libomptarget/support/Settings.h"
#include "libomptarget/trace/views/Tally.h"
#include "libomptarget/trace/views/Views.h"
#include "libomptarget/trace/views/Wording.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/NativeFormatting.h"

#include <cmath>
#include <map>
#include <tuple>

namespace ferry::trace {
namespace {

/// What happened at one site, on one device.
struct Totals {
  uint64_t Regions = 0;
  uint64_t DataRegions = 0; ///< `target data` is reached at its start and at its end.
  uint64_t Updates = 0;
  Tally Teams, Threads, Elapsed;
  Tally Kernels, Uploads, Downloads; ///< On the device.
};

struct Key {
  const Site *Where;
  const DeviceFacts *Device;

  auto function() const { return std::tie(Where->File, Where->Function, Device->Number); }
  bool operator<(const Key &Other) const {
    if (Where == Other.Where)
      return Device->Number < Other.Device->Number;
    return std::pair(function(), Where->Line) < std::pair(Other.function(), Other.Where->Line);
  }
};
using SiteMap = std::map<Key, Totals>;

/// "6,400"
std::string microseconds(double Nanoseconds) {
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  llvm::write_integer(Out, std::llround(Nanoseconds / 1000), 0, llvm::IntegerStyle::Number);
  return Text;
}

std::string times(uint64_t Count) {
  return std::to_string(Count) + (Count == 1 ? " time" : " times");
}

std::string timeLine(const char *Clock, const Tally &Times) {
  return printed("%19s time(us): total=%s max=%s min=%s avg=%s\n", Clock,
                 microseconds(Times.Total).c_str(), microseconds(Times.Most).c_str(),
                 microseconds(Times.Least).c_str(), microseconds(Times.average()).c_str());
}

std::string range(const Tally &Sizes) {
  const std::string Least = std::to_string(Sizes.Least);
  return Sizes.Least == Sizes.Most ? Least : Least + "-" + std::to_string(Sizes.Most);
}

std::string describe(const Site &Where, const Totals &At) {
  const std::string Outer = printed("    %u: ", Where.Line), Inner = "    " + Outer;
  std::string Text;
  for (auto [Count, What] : {std::pair{At.Regions, "compute region"},
                             {At.DataRegions, "data region"},
                             {At.Updates, "update directive"}})
    if (Count)
      Text += Outer + What + " reached " + times(Count) + constructAt(&Where) + "\n";
  if (At.Kernels.Count)
    Text += Inner + "kernel launched " + times(At.Kernels.Count) + "\n            grid: [" +
            range(At.Teams) + "]  block: [" + range(At.Threads) + "]\n" +
            timeLine("device", At.Kernels) + timeLine("elapsed", At.Elapsed);
  for (const auto &[Times, What] : {std::pair{At.Uploads, "copyin"}, {At.Downloads, "copyout"}})
    if (Times.Count)
      Text += Inner + printed("data %s transfers: %lu\n", What, Times.Count) +
              timeLine("device", Times);
  return Text;
}

/// The sites of one function on one device.
std::string describe(SiteMap::const_iterator First, SiteMap::const_iterator Beyond) {
  std::string Lines;
  uint64_t OnDevice = 0;
  for (auto Each = First; Each != Beyond; ++Each) {
    const Totals &At = Each->second;
    OnDevice += At.Kernels.Total + At.Uploads.Total + At.Downloads.Total;
    Lines += describe(*Each->first.Where, At);
  }
  const auto &[Where, Device] = First->first;
  const std::string Maker = Device->Info.Kind == FERRY_DEVICE_GPU && Device->Info.Vendor[0]
                                ? llvm::StringRef(Device->Info.Vendor).upper()
                                : Device->Plugin;
  return printed("%s\n  %s  %s  devicenum=%d\n    time(us): %s\n", fileOf(Where), functionOf(Where),
                 Maker.c_str(), Device->Number, microseconds(OnDevice).c_str()) +
         Lines;
}

class AccTime final : public Sink {
public:
  Needs needs() const override { return {.Records = true, .DeviceTimes = true}; }

  void record(const Event &Done) override {
    switch (Done.What) {
    case Kind::Discovery:
      Drivers += Done.OnHost.length();
      break;
    case Kind::DeviceStart:
      Devices += Done.OnHost.length();
      break;
    case Kind::ImageLoad:
    case Kind::ImageLink:
    case Kind::EntriesInit:
      Images += Done.OnHost.length();
      break;
    case Kind::Region:
      ++at(Done).Regions;
      break;
    case Kind::EnterData:
    case Kind::ExitData:
      ++at(Done).DataRegions;
      break;
    case Kind::Update:
      ++at(Done).Updates;
      break;
    case Kind::Upload:
      at(Done).Uploads.add(Done.OnDevice.length());
      break;
    case Kind::Download:
      at(Done).Downloads.add(Done.OnDevice.length());
      break;
    case Kind::Launch:
      addLaunch(at(Done), Done);
      break;
    default:
      break;
    }
  }

  void finish(Ending) override {
    std::string Text = "\nAccelerator Kernel Timing data\n";
    for (auto First = Sites.cbegin(); First != Sites.cend();) {
      auto Beyond = std::find_if(First, Sites.cend(), [&](const auto &Each) {
        return Each.first.function() != First->first.function();
      });
      Text += describe(First, Beyond);
      First = Beyond;
    }
    printText(Text + printed("start-up\n    time(us): total=%s drivers=%s devices=%s images=%s\n",
                             microseconds(Drivers + Devices + Images).c_str(),
                             microseconds(Drivers).c_str(), microseconds(Devices).c_str(),
                             microseconds(Images).c_str()));
  }

private:
  Totals &at(const Event &Done) { return Sites[{Done.Where ? Done.Where : &Nowhere, Done.Device}]; }

  static void addLaunch(Totals &At, const Event &Done) {
    At.Teams.add(product(Done.Launch.Teams));
    At.Threads.add(product(Done.Launch.Threads));
    At.Kernels.add(Done.OnDevice.length());
    At.Elapsed.add(Done.OnHost.length());
  }

  const Site Nowhere;
  SiteMap Sites;
  uint64_t Drivers = 0, Devices = 0, Images = 0; ///< The time that start-up took.
};

} // namespace

std::unique_ptr<Sink> makeAccTime() {
  return numberSetting("PGI_ACC_TIME").value_or(0) ? std::make_unique<AccTime>() : nullptr;
}

} // namespace ferry::trace
