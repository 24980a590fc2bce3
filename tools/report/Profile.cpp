#include "tools/report/Profile.h"

#include "libomptarget/support/Error.h"
#include "tools/report/Words.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <cstring>
#include <set>

namespace ferry::report {
namespace {

using llvm::StringRef;

void addProcess(Profile &Whole, Process Added) {
  Whole.IsThinned |= Added.Facts.Resolution != 0;
  for (const Row &Each : Added.Rows)
    Whole.Events += Each.Sums.Count;
  auto Order = [](const Process &P) { return std::pair(P.Facts.Rank, P.Facts.Started); };
  const auto Place = std::ranges::upper_bound(Whole.Processes, Order(Added), {}, Order);
  const size_t Index = Place - Whole.Processes.begin();
  Whole.Processes.insert(Place, std::move(Added));
  if (Whole.Processes.size() > MostTimelines)
    std::vector<profile::SpanRecord>().swap(Whole.Processes[std::max(Index, MostTimelines)].Spans);
}

/// Visits the Facts of every run and process.
void forAllFacts(const Profile &Whole, auto Visit) {
  for (const Run &Each : Whole.Runs)
    Visit(Each.Facts);
  for (const Process &Each : Whole.Processes)
    Visit(Each.Facts);
}

std::set<uint64_t> ranksOf(const Profile &Whole) {
  std::set<uint64_t> Ranks;
  forAllFacts(Whole, [&](const auto &Facts) { Ranks.insert(Facts.Rank); });
  Ranks.erase(NoNumber);
  return Ranks;
}

void explainEndings(const Profile &Whole, std::vector<std::string> &Reasons) {
  std::map<std::string, std::vector<std::string>> Ended;
  for (const Run &Each : Whole.Runs) {
    const std::string Who = Each.Facts.Rank == NoNumber
                                ? "the command"
                                : "the command of rank " + std::to_string(Each.Facts.Rank);
    if (Each.Facts.End == Ending::Signal)
      Ended["ended by signal " + std::to_string(Each.Facts.Status) + ", " +
            strsignal(static_cast<int>(Each.Facts.Status))]
          .push_back(Who);
    else if (Each.Facts.End != Ending::Exit)
      Ended["killed with 'ferry run', or still running"].push_back(Who);
  }
  for (const Process &Each : Whole.Processes) {
    if (Each.Facts.End == Ending::Failure)
      Ended["stopped by an error"].push_back(nameOf(Each));
    else if (Each.Facts.End == Ending::NoRoom)
      Ended["recorded only until the file could not grow"].push_back(nameOf(Each));
    else if (Each.Facts.End != Ending::Exit)
      Ended["no normal exit; a crash, a kill, _exit, or still running"].push_back(nameOf(Each));
  }
  for (const auto &[How, Who] : Ended)
    Reasons.push_back(capitalised(listOf(Who)) + ": " + How + ".");
}

void mergeInto(Row &Into, const Row &Next) {
  Into.Sums.Count += Next.Sums.Count;
  Into.Sums.Bytes += Next.Sums.Bytes;
  Into.Sums.HostTime += Next.Sums.HostTime;
  Into.Sums.DeviceTime += Next.Sums.DeviceTime;
  Into.Kernel.OccupancySum += Next.Kernel.OccupancySum;
  Into.Sums.Shortest = std::min(Into.Sums.Shortest, Next.Sums.Shortest);
  Into.Sums.Longest = std::max(Into.Sums.Longest, Next.Sums.Longest);
  Into.Sums.IsNowait |= Next.Sums.IsNowait;
  using Kernel = profile::KernelRecord;
  for (const auto Least : {&Kernel::FewestTeams, &Kernel::FewestThreads})
    Into.Kernel.*Least = std::min(Into.Kernel.*Least, Next.Kernel.*Least);
  for (const auto Most :
       {&Kernel::MostTeams, &Kernel::MostThreads, &Kernel::Registers, &Kernel::LocalBytes,
        &Kernel::SharedBytes, &Kernel::MostIterations, &Kernel::AskedTeams})
    Into.Kernel.*Most = std::max(Into.Kernel.*Most, Next.Kernel.*Most);
}

/// ncu runs a kernel's first launch many times over, which makes that the longest.
void undoReplays(const Profile &Whole, Process &Owner) {
  std::map<StringRef, Row *> Replayed;
  for (Row &Each : Owner.Rows)
    if (Each.Sums.What == Activity::Launch && countersOf(Whole, Each.Name))
      if (Row *&Longest = Replayed[Each.Name];
          !Longest || Longest->Sums.Longest < Each.Sums.Longest)
        Longest = &Each;
  for (Row *Each : llvm::make_second_range(Replayed)) {
    profile::TotalRecord &Sums = Each->Sums;
    const Nanoseconds Once = countersOf(Whole, Each->Name)->Time;
    Sums.HostTime = Sums.DeviceTime =
        Sums.DeviceTime - std::min(Sums.Longest, Sums.DeviceTime) + Once;
    Sums.Shortest = std::min(Sums.Shortest, Once);
    Sums.Longest = std::max(Once, Sums.DeviceTime / std::max<uint64_t>(Sums.Count, 1));
  }
}

} // namespace

llvm::ErrorOr<std::vector<std::string>> listParts(StringRef Folder, StringRef Prefix) {
  std::vector<std::string> Paths;
  std::error_code Cause;
  for (llvm::sys::fs::directory_iterator Entry(Folder, Cause), End; !Cause && Entry != End;
       Entry.increment(Cause)) {
    const StringRef Name = llvm::sys::path::filename(Entry->path());
    // Copies from macOS bring "._NAME" files along.
    if (Name.starts_with(Prefix) && !Name.starts_with(".") &&
        Name.ends_with(profile::FileExtension))
      Paths.push_back(Entry->path());
  }
  if (Cause)
    return Cause;
  llvm::sort(Paths);
  return Paths;
}

llvm::Expected<Profile> readProfile(StringRef Folder) {
  const llvm::ErrorOr<std::vector<std::string>> Paths = listParts(Folder, "");
  const char *Remedy = "; name the folder that 'ferry run' made";
  if (!Paths)
    return makeError("cannot open '" + Folder + "': " + Paths.getError().message() + Remedy);
  if (Paths->empty())
    return makeError("'" + Folder + "' holds no profile" + Remedy);

  Profile Whole;
  for (const std::string &Path : *Paths) {
    llvm::Expected<Part> Read = readPart(Path);
    if (!Read)
      Whole.Unread.push_back(llvm::toString(Read.takeError()));
    else if (Read->IsEmpty)
      Whole.Unrecorded += llvm::sys::path::filename(Path).starts_with(profile::ProcessPrefix);
    else if (std::optional<Process> &Found = Read->OfProcess)
      addProcess(Whole, std::move(*Found));
    else if (std::optional<Run> &Found = Read->OfRun)
      Whole.Runs.push_back(std::move(*Found));
    else
      Whole.Unread.push_back("'" + validText(Path) + "' ends before its first record");
  }
  if (Whole.Processes.empty() && !Whole.Unread.empty())
    return makeError(Whole.Unread.front());
  if (Whole.Processes.empty() && Whole.Runs.empty())
    return makeError("'" + Folder +
                     "' holds only empty files, as a full disk or a limit on the size of files "
                     "leaves them; make room, and repeat the run");
  std::ranges::stable_sort(Whole.Runs, {}, [](const Run &Each) { return Each.Facts.Rank; });
  for (Process &Each : Whole.Processes)
    undoReplays(Whole, Each);
  return Whole;
}

std::vector<std::string> whyPartial(const Profile &Whole) {
  std::vector<std::string> Reasons;
  explainEndings(Whole, Reasons);
  if (lackedRoom(Whole))
    Reasons.push_back((Whole.Unrecorded
                           ? counted(Whole.Unrecorded, "process", "processes") + " used Ferry and"
                           : "The command's processes") +
                      " could record nothing: the disk was full, or the size of files is limited.");
  // Without a run of its own, a rank that never offloads rightly leaves nothing.
  if (const uint64_t Expected = Whole.Runs.empty() ? 0 : Whole.Runs.front().Facts.Ranks;
      ranksOf(Whole).size() < Expected)
    Reasons.push_back("Only " + grouped(ranksOf(Whole).size()) + " of " +
                      counted(Expected, "rank") + " recorded in this folder.");
  if (!Whole.Unread.empty())
    Reasons.push_back(counted(Whole.Unread.size(), "file") + " left out: " + Whole.Unread.front() +
                      ".");
  return Reasons;
}

std::string caveatOf(const Profile &Whole) {
  if (readsCounters(Whole))
    return "Reading counters slows a run and distorts its times, so no problems were looked for. "
           "The counters are those of each kernel's first launch.";
  if (!Whole.IsSpan)
    return "";
  return std::string("No problems are looked for in a span of time, and its bytes go by each "
                     "line's mean. ") +
         (Whole.IsThinned ? "As the timeline was thinned, the split among lines is an estimate. "
                          : "") +
         "--range is exact.";
}

std::string commandOf(const Profile &Whole) {
  return Whole.Runs.empty() ? Whole.Processes.front().Program : Whole.Runs.front().Command;
}

Nanoseconds startOf(const Profile &Whole) {
  Nanoseconds First = UINT64_MAX;
  forAllFacts(Whole, [&](const auto &Facts) { First = std::min(First, Facts.Started); });
  return First;
}

Nanoseconds elapsedOf(const Profile &Whole) {
  Nanoseconds Longest = 0;
  forAllFacts(Whole, [&](const auto &Facts) { Longest = std::max(Longest, Facts.Elapsed); });
  return Longest;
}

std::optional<uint64_t> exitStatusOf(const Profile &Whole) {
  for (const Run &Each : Whole.Runs) {
    if (Each.Facts.End == Ending::Unknown)
      return std::nullopt;
    if (Each.Facts.Status != 0)
      return Each.Facts.Status + (Each.Facts.End == Ending::Signal ? 128 : 0);
  }
  return Whole.Runs.empty() ? std::nullopt : std::optional<uint64_t>(0);
}

bool isDeep(const Profile &Whole) {
  return llvm::any_of(Whole.Processes, [](const Process &Each) { return Each.Facts.IsDeep; });
}

bool lackedRoom(const Profile &Whole) {
  return Whole.Unrecorded != 0 ||
         (Whole.Processes.empty() &&
          llvm::any_of(Whole.Runs, [](const Run &Each) { return Each.Facts.EndedWithoutRoom; }));
}

bool readsCounters(const Profile &Whole) {
  return llvm::any_of(Whole.Runs, [](const Run &Each) { return Each.Facts.ReadsCounters; });
}

const profile::CountersRecord *countersOf(const Profile &Whole, const std::string &Kernel) {
  for (const Run &Each : Whole.Runs)
    if (const auto Found = Each.Counters.find(Kernel); Found != Each.Counters.end())
      return &Found->second;
  return nullptr;
}

Sum sumOf(llvm::ArrayRef<Process> Processes, llvm::ArrayRef<Activity> Activities) {
  Sum Result;
  for (const Process &Owner : Processes)
    for (const Row &Each : Owner.Rows) {
      if (!llvm::is_contained(Activities, Each.Sums.What))
        continue;
      Result.Count += Each.Sums.Count;
      Result.Bytes += Each.Sums.Bytes;
      Result.HostTime += Each.Sums.HostTime;
      Result.DeviceTime += Each.Sums.DeviceTime;
      Result.Cost += Each.cost();
    }
  return Result;
}

std::vector<Row> mergeRows(llvm::ArrayRef<Process> Processes, llvm::ArrayRef<Activity> Activities) {
  std::map<std::tuple<const Location &, const std::string &, Activity>, size_t> Indices;
  std::vector<Row> Rows;
  for (const Process &Owner : Processes)
    for (const Row &Each : Owner.Rows) {
      if (!llvm::is_contained(Activities, Each.Sums.What) || Each.Sums.Count == 0)
        continue;
      const auto [Found, IsNew] =
          Indices.try_emplace({Each.Where, Each.Name, Each.Sums.What}, Rows.size());
      if (IsNew)
        Rows.push_back({Each.Sums, Each.Where, Each.Name, Each.Kernel});
      else
        mergeInto(Rows[Found->second], Each);
    }
  std::ranges::stable_sort(Rows, std::greater(), &Row::cost);
  return Rows;
}

std::vector<Row> kernelsOf(const Profile &Whole) {
  std::vector<Row> Rows = mergeRows(Whole.Processes, Activity::Launch);
  std::ranges::stable_sort(Rows, std::greater(),
                           [](const Row &Each) { return Each.Sums.DeviceTime; });
  return Rows;
}

double deviceUtilisation(const Profile &Whole) {
  double Busy = 0, Available = 0;
  for (const Process &Owner : Whole.Processes)
    for (const Device &Each : Owner.Devices)
      if (Each.wasUsed()) {
        Busy += Each.Facts.Busy;
        Available += std::max(Owner.Facts.Elapsed, Each.Facts.Busy);
      }
  return Available > 0 ? Busy / Available : 0;
}

double shareOfRun(const Profile &Whole, Nanoseconds Time) {
  double Lives = 0;
  for (const Process &Each : Whole.Processes)
    Lives += Each.Facts.Elapsed;
  return Time == 0 ? 0 : Time / std::max<double>(Lives, Time);
}

TimeSplit splitTime(const Profile &Whole) {
  Nanoseconds Computing = 0, Busy = 0;
  for (const Process &Owner : Whole.Processes)
    if (const auto Busiest = std::ranges::max_element(
            Owner.Devices, {}, [](const Device &Each) { return Each.Facts.Busy; });
        Busiest != Owner.Devices.end()) {
      Computing += Busiest->Facts.Computing;
      Busy += std::max(Busiest->Facts.Busy, Busiest->Facts.Computing);
    }
  const double OnDevice = shareOfRun(Whole, Busy);
  TimeSplit Split{.Kernels = shareOfRun(Whole, Computing)};
  Split.Copies = OnDevice - Split.Kernels;
  Split.Startup =
      std::min(1 - OnDevice, shareOfRun(Whole, sumOf(Whole.Processes, StartupActivities).HostTime));
  Split.Host = 1 - OnDevice - Split.Startup;
  return Split;
}

std::optional<Balance> balanceOf(const Profile &Whole) {
  Balance Result;
  for (const uint64_t Rank : ranksOf(Whole))
    Result.BusyOfRank[Rank] = 0;
  if (Result.BusyOfRank.size() < 2)
    return std::nullopt;
  for (const Process &Owner : Whole.Processes)
    for (const Device &Each : Owner.Devices)
      if (Owner.Facts.Rank != NoNumber) {
        Result.BusyOfRank[Owner.Facts.Rank] += Each.Facts.Busy;
        Result.Mean += Each.Facts.Busy;
      }
  Result.Mean /= Result.BusyOfRank.size();
  const auto [Least, Most] = std::ranges::minmax_element(
      Result.BusyOfRank, {}, [](const auto &Each) { return Each.second; });
  std::tie(Result.Idlest, Result.Least) = *Least;
  std::tie(Result.Busiest, Result.Most) = *Most;
  return Result;
}

} // namespace ferry::report
