/// \file
/// LIBOMPTARGET_PROFILE: a trace in Chrome's JSON format, written as the program runs.
#include "base/File.h"
#include "libomptarget/support/Messages.h"
#include "libomptarget/support/Rank.h"
#include "libomptarget/support/Settings.h"
#include "libomptarget/trace/views/Views.h"
#include "libomptarget/trace/views/Wording.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

#include <map>

namespace ferry::trace {
namespace {

/// The viewer groups tracks by process, so the host poses as one, and so does each device.
constexpr int64_t HostGroup = 1;
constexpr int64_t TracksPerGroup = 100'000;
constexpr size_t BatchBytes = 16 << 10;
constexpr std::string_view Closing = "\n]}\n";

llvm::json::Value text(const std::string &Any) {
  return llvm::json::isUTF8(Any) ? Any : llvm::json::fixUTF8(Any);
}

std::string titleOf(const Event &Done) {
  const bool IsNamedBySite =
      isConstruct(Done.What) || Done.What == Kind::Launch || Done.What == Kind::HostFallback;
  const std::string Detail = IsNamedBySite ? briefly(Done.Where) : Done.Name ? Done.Name->Text : "";
  return nameOf(Done) + (Detail.empty() ? "" : " " + Detail);
}

void writeTime(llvm::json::OStream &Json, llvm::StringRef Key, uint64_t Nanoseconds) {
  Json.attributeBegin(Key);
  Json.rawValue(printed("%lu.%03lu", Nanoseconds / 1000, Nanoseconds % 1000));
  Json.attributeEnd();
}

void writeDetails(llvm::json::OStream &Json, const Event &Done) {
  if (Done.Device)
    Json.attribute("device", Done.Device->Number);
  if (Done.Where) {
    Json.attribute("file", text(fileOf(Done.Where)));
    Json.attribute("function", text(functionOf(Done.Where)));
    Json.attribute("line", Done.Where->Line);
  }
  if (Done.Name)
    Json.attribute(Done.What == Kind::HostFallback ? "reason" : "variable", text(Done.Name->Text));
  if (Done.Bytes)
    Json.attribute("bytes", Done.Bytes);
  if (const KernelFacts *Kernel = Done.Launch.Kernel) {
    Json.attribute("kernel", text(Kernel->Name));
    Json.attribute("teams", product(Done.Launch.Teams));
    Json.attribute("threads", product(Done.Launch.Threads));
    Json.attribute("registers", Kernel->Registers);
  }
}

class ChromeTrace final : public Sink {
public:
  ChromeTrace(std::string Path, int Descriptor, uint64_t Shortest)
      : Path(std::move(Path)), Output(Descriptor), Shortest(Shortest) {
    save();
  }

  Needs needs() const override { return {.Records = true, .DeviceTimes = true}; }

  void record(const Event &Done) override {
    if (Pending.size() >= BatchBytes)
      save();
    if (Failure || Done.What == Kind::DeviceFound ||
        std::max(Done.OnHost.length(), Done.OnDevice.length()) < Shortest)
      return;
    writeSlice(Done, track(nullptr, Done.Thread), Done.OnHost);
    if (!Done.OnDevice.End)
      return;
    // A queue runs one thing at a time, and the viewer drops slices that clocks make overlap.
    Track &Queue = track(Done.Device, Done.Queue);
    const uint64_t Begin = std::max(Done.OnDevice.Begin, Queue.BusyUntil);
    Queue.BusyUntil = Begin + Done.OnDevice.length();
    writeSlice(Done, Queue, {Begin, Queue.BusyUntil});
  }

  void finish(Ending) override {
    save();
    if (IsBegun && !Output.write(Closing))
      Failure = llvm::errnoAsErrorCode();
    if (Failure)
      warn("the trace in '" + Path + "' is incomplete: " + Failure.message());
  }

private:
  /// Stops short of the limit on a file's size, so that the JSON can still be closed.
  void save() {
    Saved += Pending.size();
    if (!Failure && (!mayGrowFileTo(Saved + Closing.size()) || !Output.write(Pending)))
      Failure = llvm::errnoAsErrorCode();
    IsBegun |= !Failure;
    Pending.clear();
  }

  struct Track {
    int64_t Group;
    int64_t Number;
    uint64_t BusyUntil = 0;
  };

  /// A host thread's if Device is null, else one of its queues'.
  Track &track(const DeviceFacts *Device, uint32_t Index) {
    const int64_t Group = Device ? HostGroup + 1 + Device->Number : HostGroup;
    const int64_t Number = Group * TracksPerGroup + Index;
    auto [Found, IsNew] = Tracks.try_emplace(Number, Group, Number);
    if (IsNew) {
      writeName("process_name", Found->second,
                Device ? printed("Device %d: %s", Device->Number, &Device->Info.Name[0]) : "Host");
      writeName("thread_name", Found->second, printed(Device ? "Stream %u" : "Thread %u", Index));
    }
    return Found->second;
  }

  void write(const char *Phase, const std::string &Name, const Track &On,
             llvm::function_ref<void(llvm::json::OStream &)> Rest) {
    Pending += std::exchange(Separator, ",\n");
    llvm::raw_string_ostream Text(Pending);
    llvm::json::OStream Json(Text);
    Json.object([&] {
      Json.attribute("ph", Phase);
      Json.attribute("name", text(Name));
      Json.attribute("pid", On.Group);
      Json.attribute("tid", On.Number);
      Rest(Json);
    });
  }

  void writeName(const char *What, const Track &On, const std::string &Name) {
    write("M", What, On, [&](llvm::json::OStream &Json) {
      Json.attributeObject("args", [&] { Json.attribute("name", text(Name)); });
    });
  }

  void writeSlice(const Event &Done, const Track &On, Interval Time) {
    write("X", titleOf(Done), On, [&](llvm::json::OStream &Json) {
      Json.attribute("cat", nameOf(Done.What));
      writeTime(Json, "ts", Time.Begin - std::min(Time.Begin, loadTime()));
      writeTime(Json, "dur", Time.length());
      Json.attributeObject("args", [&] { writeDetails(Json, Done); });
    });
  }

  const std::string Path;
  const File Output;
  std::string Pending = R"({"displayTimeUnit":"ns","traceEvents":[)";
  uint64_t Saved = 0;
  bool IsBegun = false;
  std::error_code Failure;
  const uint64_t Shortest;
  const char *Separator = "\n";
  std::map<int64_t, Track> Tracks;
};

/// The ranks of a job share their settings, so "trace.json" becomes "trace.3.json".
std::string pathForRank(const std::string &Path) {
  const LauncherRank Place = launcherRank();
  if (!Place.Rank || Place.Size == 1U)
    return Path;
  llvm::SmallString<128> Own(Path);
  llvm::sys::path::replace_extension(Own,
                                     llvm::Twine(*Place.Rank) + llvm::sys::path::extension(Path));
  return Own.str().str();
}

} // namespace

std::unique_ptr<Sink> makeChromeTrace() {
  const std::string Named = textSetting("LIBOMPTARGET_PROFILE");
  if (Named.empty())
    return nullptr;
  const std::string Path = pathForRank(Named);
  const bool Replaces = llvm::sys::fs::is_regular_file(Path);
  int Descriptor = -1;
  if (std::error_code Failure = llvm::sys::fs::openFileForWrite(Path, Descriptor)) {
    warn("cannot write a trace to '" + Path + "': " + Failure.message() +
         "; set LIBOMPTARGET_PROFILE to a file in a folder that you may write to");
    return nullptr;
  }
  if (Replaces)
    warn("the trace replaces the earlier '" + Path + "'");
  const uint64_t Microseconds = numberSetting("LIBOMPTARGET_PROFILE_GRANULARITY").value_or(0);
  return std::make_unique<ChromeTrace>(Path, Descriptor, 1000 * Microseconds);
}

} // namespace ferry::trace
