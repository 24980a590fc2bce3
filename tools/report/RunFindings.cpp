/// \file
/// The findings about the run as a whole: start-up, and the use of devices and ranks.
#include "tools/report/Findings.h"
#include "tools/report/Words.h"

#include "llvm/ADT/STLExtras.h"

namespace ferry::report {
namespace {

constexpr Nanoseconds Millisecond = 1'000'000;
constexpr Nanoseconds SlowStartup = 100 * Millisecond;
constexpr Nanoseconds LongHostPhase = 250 * Millisecond;
constexpr Nanoseconds LeastImbalanceTime = 50 * Millisecond;
constexpr double LeastImbalance = 0.15;

Nanoseconds busyTimeOf(const Process &Owner) {
  Nanoseconds Busy = 0;
  for (const Device &Each : Owner.Devices)
    Busy += Each.Facts.Busy;
  return Busy;
}

void findSlowStartup(const Profile &Whole, std::vector<Finding> &Found) {
  Nanoseconds Drivers = 0, Images = 0;
  uint64_t Count = 0;
  for (const Process &Each : Whole.Processes) {
    const Nanoseconds OfDriver = sumOf(Each, {Activity::Discovery, Activity::DeviceStart}).HostTime;
    const Nanoseconds OfImages =
        sumOf(Each, {Activity::ImageLoad, Activity::ImageLink, Activity::EntriesInit}).HostTime;
    const Nanoseconds Both = OfDriver + OfImages;
    if (Both < SlowStartup || (10 * Both < Each.Facts.Elapsed && Both < busyTimeOf(Each)))
      continue;
    Drivers += OfDriver;
    Images += OfImages;
    ++Count;
  }
  if (Count == 0)
    return;
  Found.push_back(
      {.Kind = "start-up",
       .Title = "Start-up is a large part of the run",
       .Detail = std::string(Count == 1 ? "The process" : "The average process") + " took " +
                 formatTime(Drivers / Count) + " to start drivers and devices, and " +
                 formatTime(Images / Count) + " to load code and run its constructors.",
       .Advice = Drivers >= Images
                     ? "Do more work in each process. For many short runs, keep the GPU open with "
                       "'ferry warm', and hide the GPUs that a process does not use."
                     : "Do more work in each process, or move work out of the constructors of "
                       "'declare target' objects.",
       .Count = Count,
       .AtStake = Drivers + Images});
}

void findCompilation(const Profile &Whole, std::vector<Finding> &Found) {
  const Sum Compiled = sumOf(Whole.Processes, Activity::ImageCompile);
  if (Compiled.Count == 0)
    return;
  Found.push_back({.Kind = "jit",
                   .Title = "Device code is compiled while the program runs",
                   .Detail = "Loading " + counted(Compiled.Count, "image") +
                             " without machine code for the device took " +
                             formatTime(Compiled.HostTime) + ", with any help from the cache.",
                   .Advice = "Build for this device with the flags that 'ferry info' shows, or "
                             "keep the cache of compiled code between runs.",
                   .Count = Compiled.Count,
                   .AtStake = Compiled.HostTime});
}

/// Gaps between a device's first and last work have findings at their lines.
void findHostPhases(const Profile &Whole, std::vector<Finding> &Found) {
  Nanoseconds Before = 0, After = 0;
  uint64_t Count = 0;
  for (const Process &Owner : Whole.Processes) {
    Nanoseconds First = UINT64_MAX, Last = 0;
    for (const Device &Each :
         llvm::make_filter_range(Owner.Devices, std::mem_fn(&Device::wasUsed))) {
      First = std::min(First, Each.Facts.FirstWork);
      Last = std::max(Last, Each.Facts.LastWork);
    }
    if (Last == 0)
      continue;
    const Nanoseconds Head = First - std::min(First, sumOf(Owner, StartupActivities).HostTime);
    const Nanoseconds Tail = Owner.Facts.Elapsed - std::min(Owner.Facts.Elapsed, Last);
    if (Head + Tail < std::max(LongHostPhase, Owner.Facts.Elapsed / 2))
      continue;
    Before += Head;
    After += Tail;
    ++Count;
  }
  if (Count == 0)
    return;
  Found.push_back({.Kind = "idle-device",
                   .Title = "Most of the run does not use the device",
                   .Detail = "The host worked alone for " + formatTime(Before / Count) +
                             " before the device's first work, and for " +
                             formatTime(After / Count) + " after its last.",
                   .Advice = "Faster kernels will change little. Find that host code with a CPU "
                             "profiler, such as perf, and offload or shorten it.",
                   .Count = Count,
                   .AtStake = Before + After});
}

/// One GPU, as all processes of its machine saw it.
struct Gpu {
  std::string Name;
  bool WasUsed = false;
  Nanoseconds Busy = 0;
  std::map<uint64_t, Nanoseconds> BusyOfRank;
};
/// By machine, then by Uid.
using Machines = std::map<std::string, std::map<std::string, Gpu>>;

Machines gatherGpus(const Profile &Whole) {
  Machines All;
  for (const Process &Owner : Whole.Processes)
    for (const Device &Each : Owner.Devices) {
      // Numbers differ between processes, so a GPU without a Uid cannot be matched.
      if (!Each.Facts.IsGpu || Each.Uid.empty())
        continue;
      Gpu &Seen = All[Owner.Host][Each.Uid];
      Seen.Name = Each.Name + " on " + Owner.Host;
      Seen.WasUsed |= Each.wasUsed();
      Seen.Busy += Each.Facts.Busy;
      if (Each.wasUsed() && Owner.Facts.Rank != NoNumber)
        Seen.BusyOfRank[Owner.Facts.Rank] += Each.Facts.Busy;
    }
  return All;
}

void findUnusedGpus(const Machines &All, std::vector<Finding> &Found) {
  uint64_t Unused = 0, Visible = 0;
  Nanoseconds AtStake = 0;
  for (const auto &[Host, Gpus] : All) {
    uint64_t UnusedHere = 0;
    Nanoseconds Busy = 0;
    for (const auto &[Uid, Each] : Gpus) {
      UnusedHere += !Each.WasUsed;
      Busy += Each.Busy;
    }
    Unused += UnusedHere;
    Visible += Gpus.size();
    AtStake += Busy / Gpus.size() * UnusedHere;
  }
  if (Unused == 0)
    return;
  Found.push_back({.Kind = "unused-gpu",
                   .Title = Unused == 1 ? "A GPU is never used" : "GPUs are never used",
                   .Detail = grouped(Unused) + " of the " + counted(Visible, "GPU") +
                             " that the program could see ran nothing.",
                   .Advice = "Run a rank for each GPU, or spread the work with 'device(n)' and "
                             "'nowait'. Or ask the scheduler for fewer.",
                   .Count = Unused,
                   .AtStake = AtStake});
}

void findSharedGpus(const Machines &All, std::vector<Finding> &Found) {
  Finding Shared{.Kind = "shared-gpu",
                 .Title = "Ranks share a GPU",
                 .Advice = "Give each rank its own: run one rank for each GPU, and pass its local "
                           "rank to omp_set_default_device. If they must share, use NVIDIA's MPS."};
  Nanoseconds AtStake = 0;
  for (const auto &[Host, Gpus] : All)
    for (const auto &[Uid, Each] : Gpus) {
      if (Each.BusyOfRank.size() < 2)
        continue;
      std::vector<std::string> Ranks;
      Ranks.reserve(Each.BusyOfRank.size());
      for (const auto &[Rank, Busy] : Each.BusyOfRank)
        Ranks.push_back(std::to_string(Rank));
      // The time that the work of other ranks takes, for one of them.
      AtStake += Each.Busy - Each.Busy / Ranks.size();
      if (++Shared.Count == 1)
        Shared.Detail = "Ranks " + listOf(Ranks) + " take turns on one " + Each.Name + ".";
    }
  if (Shared.Count == 0)
    return;
  if (Shared.Count > 1)
    Shared.Detail += " In all, " + grouped(Shared.Count) + " GPUs are shared.";
  Shared.AtStake = AtStake;
  Found.push_back(std::move(Shared));
}

/// The line at which the busiest rank is furthest above the mean.
Location sourceOfImbalance(const Profile &Whole, const Balance &Ranks) {
  std::map<Location, double> Excess;
  const double Part = 1.0 / Ranks.BusyOfRank.size();
  for (const Process &Owner : Whole.Processes)
    for (const Row &Each : Owner.Rows)
      Excess[Each.Where] += Each.Sums.DeviceTime * ((Owner.Facts.Rank == Ranks.Busiest) - Part);
  const auto Worst = std::ranges::max_element(Excess, {}, [](auto &Each) { return Each.second; });
  return Worst == Excess.end() ? Location() : Worst->first;
}

void findImbalance(const Profile &Whole, std::vector<Finding> &Found) {
  const std::optional<Balance> Ranks = balanceOf(Whole);
  if (!Ranks || Ranks->imbalance() < LeastImbalance ||
      Ranks->Most - Ranks->Mean < LeastImbalanceTime)
    return;
  Found.push_back({.Kind = "imbalance",
                   .Title = "Ranks have unequal work",
                   .Detail = "Rank " + std::to_string(Ranks->Busiest) +
                             " keeps its device busy for " + formatTime(Ranks->Most) +
                             ", the average rank for " + formatTime(Ranks->Mean) + " and rank " +
                             std::to_string(Ranks->Idlest) + " for " + formatTime(Ranks->Least) +
                             ". This line differs most.",
                   .Advice = "Split the work evenly: where ranks meet, all wait for the slowest.",
                   .Where = sourceOfImbalance(Whole, *Ranks),
                   .Count = Ranks->BusyOfRank.size(),
                   .AtStake = (Ranks->Most - Ranks->Mean) * Ranks->BusyOfRank.size()});
}

} // namespace

void findInRun(const Profile &Whole, std::vector<Finding> &Found) {
  const Machines All = gatherGpus(Whole);
  findCompilation(Whole, Found);
  findSharedGpus(All, Found);
  findImbalance(Whole, Found);
  // The rest blame a run for doing too little, which one that was cut short cannot help.
  if (!whyPartial(Whole).empty())
    return;
  findSlowStartup(Whole, Found);
  findHostPhases(Whole, Found);
  findUnusedGpus(All, Found);
}

} // namespace ferry::report
