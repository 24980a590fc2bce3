#include "libomptarget/profile/Recorder.h"

#include "libomptarget/profile/BusyTime.h"
#include "libomptarget/profile/DataWatch.h"
#include "libomptarget/profile/Timeline.h"
#include "libomptarget/support/Messages.h"
#include "libomptarget/support/Rank.h"
#include "libomptarget/support/Settings.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <cerrno>
#include <ctime>
#include <map>
#include <sys/utsname.h>
#include <unistd.h>

namespace ferry::profile {
namespace {

using trace::Event;
using trace::Kind;

/// About what it costs to launch a kernel and wait for it. The CPU device has threads to wake.
constexpr Nanoseconds GpuLaunchCost = 10'000, CpuLaunchCost = 100'000;
/// A shorter gap is just the way from one construct to the next.
constexpr Nanoseconds ShortestIdling = 200'000;

std::optional<Activity> activityOf(const Event &Done) {
  switch (Done.What) {
    // clang-format off
  case Kind::Discovery:    return Activity::Discovery;
  case Kind::DeviceStart:  return Activity::DeviceStart;
  case Kind::ImageLoad:    return Done.IsCompiled ? Activity::ImageCompile : Activity::ImageLoad;
  case Kind::ImageLink:    return Activity::ImageLink;
  case Kind::EntriesInit:  return Activity::EntriesInit;
  case Kind::Region:       return Activity::Region;
  case Kind::EnterData:    return Activity::EnterData;
  case Kind::ExitData:     return Activity::ExitData;
  case Kind::Update:       return Activity::Update;
  case Kind::Allocate:     return Activity::Allocate;
  case Kind::Free:         return Activity::Free;
  case Kind::Upload:       return Activity::Upload;
  case Kind::Download:     return Activity::Download;
  case Kind::DeviceCopy:   return Activity::DeviceCopy;
  case Kind::Fill:         return Activity::Fill;
  case Kind::Launch:       return Activity::Launch;
  case Kind::Wait:         return Activity::Wait;
  case Kind::HostFallback: return Activity::HostFallback;
  case Kind::Range:        return Activity::Range;
  default:                 return std::nullopt;
    // clang-format on
  }
}

std::string hostName() {
  utsname System{};
  uname(&System);
  return System.nodename;
}

ProcessRecord describeProcess(RecordFile &File, const RecorderOptions &Options) {
  llvm::SmallString<128> Folder;
  std::ignore = llvm::sys::fs::current_path(Folder);
  const LauncherRank Place = launcherRank();
  return {.Program = File.text(program_invocation_name),
          .Host = File.text(hostName()),
          .Folder = File.text(Folder),
          .Pid = static_cast<uint64_t>(getpid()),
          .Rank = Place.Rank ? *Place.Rank : NoNumber,
          .Ranks = Place.Size.value_or(0),
          .Started = timeOfDay() - (trace::now() - Options.Origin),
          .IsDeep = Options.IsDeep};
}

Nanoseconds cpuTime() {
  timespec Used{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &Used);
  return Used.tv_sec * Nanoseconds{1'000'000'000} + Used.tv_nsec;
}

class Recorder final : public trace::Sink {
public:
  Recorder(std::unique_ptr<RecordFile> Output, const RecorderOptions &Options)
      : File(std::move(Output)), Origin(Options.Origin), IsDeep(Options.IsDeep),
        Process(File->add(describeProcess(*File, Options))), Sums(*File), Data(Sums),
        Bars(*File, Process.Resolution) {}

  trace::Needs needs() const override {
    return {.Records = true, .DeviceTimes = true, .Hashes = IsDeep};
  }

  void record(const Event &Done) override {
    if (HasStopped)
      return;
    Process.Elapsed = std::max(Process.Elapsed, sinceStart(Done.OnHost).End);
    if (Done.What == Kind::DeviceFound)
      deviceFor(*Done.Device);
    else if (const std::optional<Activity> What = activityOf(Done))
      account(*What, Done);
    if (File->failure()) [[unlikely]]
      stop(Ending::NoRoom);
  }

  void finish(trace::Ending How) override {
    if (HasStopped)
      return;
    if (How == trace::Ending::Exit)
      Data.finish();
    Process.Elapsed = std::max(Process.Elapsed, sinceStart({.End = trace::now()}).End);
    Process.CpuTime = cpuTime();
    const Ending End = How == trace::Ending::Exit ? Ending::Exit : Ending::Failure;
    stop(File->failure() ? Ending::NoRoom : End);
  }

private:
  struct DeviceState {
    DeviceRecord *Record = nullptr;
    BusyTime Busy, Computing;
    Nanoseconds AttendedUntil = 0; ///< The end of its latest construct or routine.
    Nanoseconds Neglected = 0;     ///< In host code, since the latest that gave it work.
  };

  void account(Activity What, const Event &Done) {
    const TotalRecord &Row = Sums.add(What, Done);
    Data.observe(Done, Row);
    Process.Forgot = Data.hasForgotten();
    Process.DroppedRanges = Sums.hasDroppedRanges();
    if (const std::optional<Lane> Where = deviceLaneOf(What); Where && !Done.IsCarried)
      addDeviceWork(*Where, Done, Row);
    if (What == Activity::Range)
      addBar(Row, Lane::Range, Done.Queue, sinceStart(Done.OnHost));
    else if (isStartup(What))
      addHostWork(Lane::Startup, Done, Row);
    else if (Done.ConstructId == Done.Id || Done.ConstructId == 0)
      addHostWork(Lane::Construct, Done, Row);
    if (What == Activity::Launch)
      judgeLaunch(Done, Row);
  }

  void addHostWork(Lane Where, const Event &Done, const TotalRecord &Row) {
    const trace::Interval When = sinceStart(Done.OnHost);
    Process.InRuntime = InRuntime.add(When.Begin, When.End);
    addBar(Row, Where, Done.Thread, When);
    if (Done.Device)
      judgeGap(deviceFor(*Done.Device), When, Row);
  }

  /// Time inside constructs is Ferry's, hashing included, and is not blamed on the program.
  void judgeGap(DeviceState &State, trace::Interval When, const TotalRecord &Row) {
    const DeviceRecord &Device = *State.Record;
    const Nanoseconds Since = State.AttendedUntil;
    State.AttendedUntil = std::max(Since, When.End);
    if (Device.LastWork == 0 || Device.FirstWork >= Since)
      return;
    if (When.Begin >= Since + ShortestIdling)
      State.Neglected += When.Begin - Since;
    if (State.Neglected != 0 && Device.LastWork > When.Begin)
      Sums.note(Row, Symptom::IdleBefore, 0, std::exchange(State.Neglected, 0));
  }

  void addDeviceWork(Lane Where, const Event &Done, const TotalRecord &Row) {
    const trace::Interval When = sinceStart(Done.OnDevice.End ? Done.OnDevice : Done.OnHost);
    DeviceState &State = deviceFor(*Done.Device);
    DeviceRecord &Device = *State.Record;
    const bool IsFirst = Device.LastWork == 0;
    Device.FirstWork = IsFirst ? When.Begin : std::min(Device.FirstWork, When.Begin);
    Device.LastWork = std::max(Device.LastWork, When.End);
    Device.Busy = State.Busy.add(When.Begin, When.End);
    if (Where == Lane::Kernel)
      Device.Computing = State.Computing.add(When.Begin, When.End);
    addBar(Row, Where, Device.Number, When);
  }

  void addBar(const TotalRecord &Row, Lane Where, uint64_t Owner, trace::Interval When) {
    Bars.add({File->refOf(&Row), Where, Owner, When.Begin, When.End, When.length(), 1});
  }

  void judgeLaunch(const Event &Done, const TotalRecord &Row) {
    if (!Done.OnDevice.End)
      return;
    const Nanoseconds OnDevice = Done.OnDevice.length(), OnHost = Done.OnHost.length();
    const GridSize Grid = gridOf(Done);
    if (OnDevice < (Done.Device->Info.Kind == FERRY_DEVICE_GPU ? GpuLaunchCost : CpuLaunchCost))
      Sums.note(Row, Symptom::BriefKernel, 0, std::max(OnHost, OnDevice));
    else if (Grid.Teams == 1)
      Sums.note(Row, Grid.Threads == 1 ? Symptom::OneThread : Symptom::OneTeam, 0, OnDevice);
  }

  DeviceState &deviceFor(const trace::DeviceFacts &Facts) {
    DeviceState &State = Devices[Facts.Number];
    if (!State.Record)
      State.Record = &File->add(DeviceRecord{.Number = static_cast<uint64_t>(Facts.Number),
                                             .Plugin = File->text(Facts.Plugin),
                                             .Name = File->text(Facts.Info.Name),
                                             .Uid = File->text(Facts.Uid),
                                             .IsGpu = Facts.Info.Kind == FERRY_DEVICE_GPU,
                                             .Multiprocessors = Facts.Info.Multiprocessors});
    return State;
  }

  trace::Interval sinceStart(trace::Interval When) const {
    const uint64_t Begin = std::max(When.Begin, Origin);
    return {Begin - Origin, std::max(When.End, Begin) - Origin};
  }

  void stop(Ending End) {
    HasStopped = true;
    Process.End = End;
    File->seal();
    if (End == Ending::NoRoom)
      warn("the profile ends here, as '" + File->path() +
           "' cannot be written: " + File->failure().message());
  }

  std::unique_ptr<RecordFile> File;
  const uint64_t Origin;
  const bool IsDeep;
  bool HasStopped = false;
  ProcessRecord &Process;
  Totals Sums;
  DataWatch Data;
  Timeline Bars;
  BusyTime InRuntime;
  std::map<int32_t, DeviceState> Devices;
};

/// Process ids repeat, in containers and across exec.
llvm::ErrorOr<std::unique_ptr<RecordFile>> createPart(llvm::StringRef Named) {
  llvm::SmallString<128> Folder = Named;
  if (const std::error_code Cause = llvm::sys::fs::make_absolute(Folder))
    return Cause;
  if (const std::error_code Cause =
          llvm::sys::fs::create_directories(Folder, true, llvm::sys::fs::all_all))
    return Cause;
  llvm::sys::path::append(Folder, ProcessPrefix + hostName() + "." + llvm::Twine(getpid()) + ".");
  for (unsigned Attempt = 0;; ++Attempt) {
    auto File = RecordFile::create((Folder + llvm::Twine(Attempt) + FileExtension).str());
    if (File.getError() != std::errc::file_exists)
      return File;
  }
}

} // namespace

std::unique_ptr<trace::Sink> makeRecorder(const RecorderOptions &Options) {
  llvm::ErrorOr<std::unique_ptr<RecordFile>> File = createPart(Options.Folder);
  if (File)
    return std::make_unique<Recorder>(std::move(*File), Options);
  warn("this process is not profiled, as no file can be written in '" + Options.Folder +
       "': " + File.getError().message());
  return nullptr;
}

std::unique_ptr<trace::Sink> makeRecorder() {
  std::string Folder = textSetting("FERRY_PROFILE_DIR");
  if (Folder.empty())
    return nullptr;
  return makeRecorder({.Folder = std::move(Folder),
                       .IsDeep = numberSetting("FERRY_PROFILE_DEEP").value_or(0) != 0,
                       .Origin = trace::loadTime()});
}

} // namespace ferry::profile
