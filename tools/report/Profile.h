/// \file
/// All parts of a profile's folder, and the sums over them.
#ifndef FERRY_TOOLS_REPORT_PROFILE_H
#define FERRY_TOOLS_REPORT_PROFILE_H

#include "tools/report/Part.h"

#include "llvm/ADT/ArrayRef.h"

#include <map>

namespace ferry::report {

/// Only this many processes keep their spans.
inline constexpr size_t MostTimelines = 32;

struct Profile {
  std::vector<Run> Runs;           ///< By rank. None if FERRY_PROFILE_DIR was set by hand.
  std::vector<Process> Processes;  ///< By rank, then by their start.
  std::vector<std::string> Unread; ///< The message for each file that was left out.
  uint64_t Unrecorded = 0;         ///< Processes whose files stayed empty.
  std::string Scope; ///< What it has been narrowed to, such as "the range 'solve'". Empty for all.
  bool IsSpan = false; ///< Of time.
  bool IsThinned = false;
  uint64_t Events = 0;
};

/// The paths of the folder's files whose names start with Prefix, in order.
llvm::ErrorOr<std::vector<std::string>> listParts(llvm::StringRef Folder, llvm::StringRef Prefix);

/// Fails if the folder holds no profile, or only damaged or newer files of processes.
llvm::Expected<Profile> readProfile(llvm::StringRef Folder);

/// Why the profile does not cover the whole run, in sentences. Empty if it does.
std::vector<std::string> whyPartial(const Profile &Whole);
/// How its figures are less than exact, and why it gets no findings. Mostly empty.
std::string caveatOf(const Profile &Whole);
std::string commandOf(const Profile &Whole);
/// Since 1970.
Nanoseconds startOf(const Profile &Whole);
/// Of the longest rank.
Nanoseconds elapsedOf(const Profile &Whole);
/// As a shell gives it, of the first rank that failed. Empty if unknown.
std::optional<uint64_t> exitStatusOf(const Profile &Whole);
bool isDeep(const Profile &Whole);
/// Whether a process may have used a device, and left no trace.
bool lackedRoom(const Profile &Whole);
bool readsCounters(const Profile &Whole);
/// Those of the lowest rank that has any for this kernel, or null.
const profile::CountersRecord *countersOf(const Profile &Whole, const std::string &Kernel);

struct Sum {
  uint64_t Count = 0;
  uint64_t Bytes = 0;
  Nanoseconds HostTime = 0;
  Nanoseconds DeviceTime = 0;
  Nanoseconds Cost = 0; ///< See Row::cost.
};
Sum sumOf(llvm::ArrayRef<Process> Processes, llvm::ArrayRef<Activity> Activities);

inline constexpr Activity StartupActivities[] = {Activity::Discovery, Activity::DeviceStart,
                                                 Activity::ImageLoad, Activity::ImageCompile,
                                                 Activity::ImageLink, Activity::EntriesInit};

/// One row for each activity, line and name, over all processes and devices. The costliest is
/// first. They have no symptoms.
std::vector<Row> mergeRows(llvm::ArrayRef<Process> Processes, llvm::ArrayRef<Activity> Activities);

/// Those of Launch, by their time on the device.
std::vector<Row> kernelsOf(const Profile &Whole);

/// The share of their processes' lives in which the devices that were used were busy.
double deviceUtilisation(const Profile &Whole);

/// Shares of the processes' lives. Of each process's devices, the busiest counts.
struct TimeSplit {
  double Kernels = 0;
  double Copies = 0; ///< While no kernel ran.
  double Startup = 0;
  double Host = 0; ///< The rest.
};
TimeSplit splitTime(const Profile &Whole);
/// What a time that is summed over processes is of their lives. At most 1.
double shareOfRun(const Profile &Whole, Nanoseconds Time);

struct Balance {
  std::map<uint64_t, Nanoseconds> BusyOfRank; ///< Of its devices. Has at least two ranks.
  uint64_t Busiest = 0, Idlest = 0;
  Nanoseconds Most = 0, Least = 0, Mean = 0;

  /// The share of the busiest rank's time that an even split would save.
  double imbalance() const { return Most ? 1 - static_cast<double>(Mean) / Most : 0; }
};
/// Empty for fewer than two ranks.
std::optional<Balance> balanceOf(const Profile &Whole);

} // namespace ferry::report

#endif // FERRY_TOOLS_REPORT_PROFILE_H
