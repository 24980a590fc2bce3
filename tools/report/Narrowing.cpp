#include "tools/report/Narrowing.h"

#include "libomptarget/support/Error.h"
#include "tools/report/Words.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <cmath>

namespace ferry::report {
namespace {

using llvm::StringRef;
using profile::Lane;
using profile::SpanRecord;

/// Rows keep their places, since spans count them.
void empty(Row &Each) { Each = {}; }

/// Work that overlapped counts twice, up to the whole time.
void recount(Profile &Whole) {
  for (Run &Each : Whole.Runs)
    Each.Facts.Elapsed = 0;
  Whole.Events = 0;
  for (Process &Owner : Whole.Processes) {
    const Nanoseconds Elapsed = Owner.Facts.Elapsed;
    using enum Activity;
    Owner.Facts.CpuTime = 0;
    Owner.Facts.InRuntime =
        std::min(Elapsed, sumOf(Owner, {Region, EnterData, ExitData, Update}).HostTime);
    for (Device &Each : Owner.Devices) {
      Nanoseconds Busy = 0, Computing = 0;
      for (const Row &Work : Owner.Rows)
        if (Work.Sums.Device == Each.Facts.Number) {
          Busy += Work.Sums.DeviceTime;
          Computing += Work.Sums.What == Launch ? Work.Sums.DeviceTime : 0;
        }
      Each.Facts.Busy = std::min(Busy, Elapsed);
      Each.Facts.Computing = std::min(Computing, Elapsed);
      Each.Facts.FirstWork = 0;
      Each.Facts.LastWork = Busy ? Elapsed : 0;
    }
    for (const Row &Each : Owner.Rows)
      Whole.Events += Each.Sums.Count;
  }
}

llvm::Expected<std::string> findRange(const Profile &Whole, StringRef Typed) {
  std::vector<std::string> All, Alike;
  for (const Row &Each : mergeRows(Whole.Processes, Activity::Range)) {
    if (Each.Name == Typed)
      return Each.Name;
    All.push_back("'" + printable(Each.Name) + "'");
    if (StringRef(Each.Name).trim().equals_insensitive(Typed.trim()))
      Alike.push_back(Each.Name);
  }
  if (Alike.size() == 1)
    return Alike.front();
  if (All.empty())
    return makeError("this profile has no ranges; mark them with nvtxRangePush and nvtxRangePop, "
                     "and record with 'ferry run'");
  return makeError((Alike.empty() ? "there is no range '"
                                  : "several ranges differ only in case or spaces from '") +
                   Typed + "'; the profile has " + listOf(All));
}

std::optional<Lane> laneOf(Activity What) {
  using enum Activity;
  if (llvm::is_contained({Region, EnterData, ExitData, Update}, What))
    return Lane::Construct;
  return isStartup(What) ? Lane::Startup
         : What == Range ? Lane::Range
                         : profile::deviceLaneOf(What);
}

/// Bars, and how much of them lies in the span.
struct Tally {
  void add(const SpanRecord &Bar, double Inside, double Begun) {
    Count += Bar.Count;
    Time += Bar.Busy;
    CountInside += Begun * Bar.Count;
    TimeInside += Inside * Bar.Busy;
  }

  double Count = 0, Time = 0, CountInside = 0, TimeInside = 0;
};

double ratio(double Part, double All) { return All > 0 ? Part / All : 0; }

void scale(Row &Each, const Tally &Own, const Tally &Merged) {
  profile::TotalRecord &Sums = Each.Sums;
  const double Time = Sums.DeviceTime ? Sums.DeviceTime : Sums.HostTime;
  const double OfCount =
      ratio(Own.CountInside + (Sums.Count - Own.Count) * ratio(Merged.CountInside, Merged.Count),
            Sums.Count);
  const double OfTime =
      ratio(Own.TimeInside + std::max(0.0, Time - Own.Time) * ratio(Merged.TimeInside, Merged.Time),
            Time);
  for (uint64_t *Figure : {&Sums.Count, &Sums.Bytes, &Each.Kernel.OccupancySum})
    *Figure = std::llround(*Figure * OfCount);
  for (uint64_t *Figure : {&Sums.HostTime, &Sums.DeviceTime})
    *Figure = std::llround(*Figure * OfTime);
  Each.Symptoms.clear();
}

void narrow(Process &Owner, Nanoseconds From, Nanoseconds To) {
  std::vector<Tally> OfRow(Owner.Rows.size());
  std::map<std::optional<Lane>, Tally> Merged;
  std::erase_if(Owner.Spans, [&](const SpanRecord &Bar) {
    const bool Meets = Bar.Begin < To && Bar.End >= From;
    const double Inside =
        !Meets ? 0
        : Bar.End == Bar.Begin
            ? 1
            : ratio(std::min(Bar.End, To) - std::max(Bar.Begin, From), Bar.End - Bar.Begin);
    (Bar.Total ? OfRow[Bar.Total - 1] : Merged[Bar.Where])
        .add(Bar, Inside, Bar.Count == 1 ? Meets : Inside);
    return !Meets;
  });
  for (auto [Each, Own] : llvm::zip(Owner.Rows, OfRow))
    scale(Each, Own, Merged[laneOf(Each.Sums.What)]);
  Owner.Facts.Elapsed = std::min(To, Owner.Facts.Elapsed) - std::min(From, Owner.Facts.Elapsed);
}

} // namespace

llvm::Error narrowToRange(Profile &Whole, StringRef Typed) {
  llvm::Expected<std::string> Name = findRange(Whole, Typed);
  if (!Name)
    return Name.takeError();
  if (llvm::any_of(Whole.Processes, [](const Process &Each) { return Each.Facts.DroppedRanges; }))
    return makeError("the program had too many combinations of ranges and lines to keep them "
                     "apart; give its ranges fewer names, or use --from and --to");
  for (Process &Owner : Whole.Processes) {
    Owner.Facts.Elapsed = 0;
    for (Row &Each : Owner.Rows)
      if (Each.Sums.What == Activity::Range && Each.Name == *Name)
        Owner.Facts.Elapsed += Each.Sums.HostTime;
      else if (!llvm::is_contained(llvm::split(Each.Ranges, '\n'), *Name))
        empty(Each);
    std::erase_if(Owner.Spans, [&](const SpanRecord &Bar) {
      return !Bar.Total || Owner.Rows[Bar.Total - 1].Sums.Count == 0;
    });
  }
  Whole.Scope = "the range '" + *Name + "'";
  recount(Whole);
  return llvm::Error::success();
}

llvm::Error narrowToSpan(Profile &Whole, Nanoseconds From, Nanoseconds To) {
  if (Whole.Processes.size() > MostTimelines)
    return makeError("a span of time can be of at most " + grouped(MostTimelines) +
                     " processes; use --range, or copy the files of some to another folder");
  Nanoseconds Origin = UINT64_MAX, End = 0;
  for (const Process &Each : Whole.Processes)
    Origin = std::min(Origin, Each.Facts.Started);
  for (const Process &Each : Whole.Processes)
    End = std::max(End, Each.Facts.Started - Origin + Each.Facts.Elapsed);
  if (From >= End)
    return makeError("the timeline ends at " + formatTime(End) + "; give --from an earlier time");
  for (Process &Each : Whole.Processes) {
    const Nanoseconds Offset = Each.Facts.Started - Origin;
    narrow(Each, From - std::min(From, Offset), To - std::min(To, Offset));
  }
  Whole.Scope = "the time from " + formatTime(From) + " to " + formatTime(std::min(To, End));
  Whole.IsSpan = true;
  recount(Whole);
  return llvm::Error::success();
}

} // namespace ferry::report
