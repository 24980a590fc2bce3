/// \file
/// The findings that belong to one source line.
#include "base/OpenAccWords.h"
#include "libomptarget/support/Error.h"
#include "tools/report/Findings.h"
#include "tools/report/Words.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace ferry::report {
namespace {

constexpr Nanoseconds Millisecond = 1'000'000;

/// One symptom at one line, over all variables, devices and processes.
struct Evidence {
  uint64_t Count = 0;
  uint64_t OutOf = 0;
  uint64_t Bytes = 0;
  Nanoseconds Time = 0;
  std::map<std::string, Nanoseconds> TimeOfVariable;
};

struct Rule {
  Symptom Seen;
  const char *Kind;
  const char *Title;
  /// {count}, {all}, {bytes}, {time} and {data} stand for the evidence.
  const char *Detail;
  const char *Advice;
  uint64_t LeastCount = 1;
  Nanoseconds LeastTime = 0;
};

constexpr Rule Rules[] = {
    {Symptom::SentAgain, "duplicate-transfer", "Data is sent again unchanged",
     "{count} of {all} uploads of {data} held the same bytes as the one before: {bytes} in all.",
     "Send it once, with 'target data map(to: ...)' around the loop or 'target enter data', and "
     "use 'target update to' only when the host has changed it."},
    {Symptom::FetchedAgain, "duplicate-transfer", "Data is fetched again unchanged",
     "{count} of {all} downloads of {data} held the same bytes as the one before: {bytes} in all.",
     "Fetch it only after a kernel has changed it and the host needs it, or fetch only the section "
     "that changed."},
    {Symptom::CameBackUnchanged, "round-trip", "Data comes back as it was sent",
     "{count} of {all} downloads of {data} brought back just what the host had sent: {bytes} in "
     "all.",
     "Map what kernels only read with 'map(to: ...)'. An array with no map type is copied both "
     "ways."},
    {Symptom::SentBackUnchanged, "round-trip", "Data goes to the host and straight back",
     "{count} of {all} uploads of {data} returned just what the device had sent: {bytes} in all.",
     "Keep it on the device between kernels, with 'target data' around them, and use "
     "'target update from' where the host reads it."},
    {Symptom::AllocatedAgain, "repeated-allocation", "Data is mapped again and again",
     "{count} of {all} allocations of {data} were for data that had been on the device and was "
     "freed. The time includes the copies that came with them.",
     "Allocate once, outside the loop, with 'target data' or 'target enter data'. Regions inside "
     "then find the data present, and copy nothing."},
    {Symptom::UnusedUpload, "unused-transfer", "Data is sent that no kernel can have read",
     "{count} of {all} uploads of {data} were overwritten, freed or left at exit before any kernel "
     "ran: {bytes} in all.",
     "Drop the copy. If it is the first of two, map the data with 'map(alloc: ...)'."},
    {Symptom::UnusedAllocation, "unused-allocation", "Memory is allocated that no kernel uses",
     "No kernel ran during {count} of {all} allocations of {data}: {bytes} in all.",
     "Remove the mapping, or move it to where the kernels that need it run."},
    {.Seen = Symptom::StagedAgain,
     .Kind = "pageable-transfer",
     .Title = "Pageable memory moves again and again",
     .Detail = "{count} of {all} copies of {data} went through Ferry's buffers, which added {time} "
               "to the time of the link.",
     .Advice = "Allocate it with omp_alloc, from an allocator with the 'pinned' trait. If it stays "
               "mapped, linking with -gpu=pinned does the same.",
     .LeastTime = Millisecond},
    {.Seen = Symptom::OneThread,
     .Kind = "one-thread",
     .Title = "A kernel runs on one thread",
     .Detail = "{count} of {all} launches ran on a single thread of the device, for {time}.",
     .Advice = "Share the loop out with 'target teams distribute parallel for'. Work that must be "
               "serial is faster on the host.",
     .LeastTime = Millisecond},
    {.Seen = Symptom::OneTeam,
     .Kind = "one-team",
     .Title = "A kernel runs on one team",
     .Detail = "{count} of {all} launches had a single team, for {time}. On a GPU, a team uses one "
               "multiprocessor and leaves the others idle.",
     .Advice = "Use 'target teams distribute parallel for' without 'num_teams(1)', and add "
               "'collapse' if the outer loop is short.",
     .LeastTime = Millisecond},
    {.Seen = Symptom::BriefKernel,
     .Kind = "small-kernel",
     .Title = "A kernel is too small to pay for its launch",
     .Detail = "{count} of {all} launches ran for less time than a launch costs: {time} in all.",
     .Advice = "Give each launch more work: move the host's loop into the region, or fuse "
               "neighbouring regions. 'nowait' with 'depend' hides the waits between them.",
     .LeastCount = 100},
    {.Seen = Symptom::IdleBefore,
     .Kind = "idle-device",
     .Title = "The device waits for the host",
     .Detail = "Before this line, host code left the device idle for {time} in all.",
     .Advice = "Offload the host code that runs just before it, or overlap the two with 'nowait'.",
     .LeastTime = 100 * Millisecond}};

/// Gaps matter only on a device that is idle for most of the time between its first and last work.
bool isStarved(const Process &Owner, uint64_t Number) {
  return llvm::any_of(Owner.Devices, [&](const Device &Each) {
    return Each.Facts.Number == Number &&
           2 * Each.Facts.Busy <= Each.Facts.LastWork - Each.Facts.FirstWork;
  });
}

using EvidenceMap = std::map<std::pair<Location, Symptom>, Evidence>;

EvidenceMap gatherEvidence(const Profile &Whole) {
  EvidenceMap Gathered;
  for (const Process &Owner : Whole.Processes)
    for (const Row &Each : Owner.Rows)
      for (const profile::SymptomRecord &Seen : Each.Symptoms) {
        if (Seen.What == Symptom::IdleBefore && !isStarved(Owner, Each.Sums.Device))
          continue;
        Evidence &Into = Gathered[{Each.Where, Seen.What}];
        Into.Count += Seen.Count;
        Into.OutOf += Each.Sums.Count;
        Into.Bytes += Seen.Bytes;
        Into.Time += Seen.Time;
        if (Seen.Bytes != 0 && !Each.Name.empty())
          Into.TimeOfVariable[Each.Name] += Seen.Time;
      }
  return Gathered;
}

std::vector<std::string> variablesOf(const Evidence &Seen) {
  std::vector<std::string> Names;
  llvm::append_range(Names, llvm::make_first_range(Seen.TimeOfVariable));
  std::ranges::stable_sort(Names, std::greater(),
                           [&](const std::string &Name) { return Seen.TimeOfVariable.at(Name); });
  return Names;
}

std::string fillIn(llvm::StringRef Pattern, const Evidence &Seen, std::vector<std::string> Names) {
  for (std::string &Name : Names)
    Name.insert(0, "'").append("'");
  const std::map<llvm::StringRef, std::string> Words = {
      {"count", grouped(Seen.Count)},
      {"all", grouped(Seen.OutOf)},
      {"bytes", formatBytes(Seen.Bytes)},
      {"time", formatTime(Seen.Time)},
      {"data", Names.empty() ? "unnamed data" : listOf(Names)}};
  std::string Text;
  while (Pattern.contains('{')) {
    const auto [Before, Rest] = Pattern.split('{');
    const auto [Key, After] = Rest.split('}');
    Text.append(Before).append(Words.at(Key));
    Pattern = After;
  }
  return Text.append(Pattern);
}

void findFallbacks(const Profile &Whole, std::vector<Finding> &Found) {
  for (const Row &Each : mergeRows(Whole.Processes, Activity::HostFallback))
    Found.push_back({.Kind = "host-fallback",
                     .Title = "A region ran on the host",
                     .Detail = "It missed the device " + counted(Each.Sums.Count, "time") +
                               (Each.Name.empty() ? "." : ": " + Each.Name + "."),
                     .Advice =
                         "Build this file for the device, with the flags that 'ferry info' shows. "
                         "OMP_TARGET_OFFLOAD=MANDATORY makes a fallback an error.",
                     .Where = Each.Where,
                     .Count = Each.Sums.Count});
}

} // namespace

void findAtLines(const Profile &Whole, std::vector<Finding> &Found) {
  findFallbacks(Whole, Found);
  for (const auto &[Key, Seen] : gatherEvidence(Whole)) {
    const Rule *Broken = std::ranges::find(Rules, Key.second, &Rule::Seen);
    if (Broken == std::end(Rules) || Seen.Count < Broken->LeastCount ||
        Seen.Time < Broken->LeastTime)
      continue;
    const std::vector<std::string> Variables = variablesOf(Seen);
    Found.push_back({.Kind = Broken->Kind,
                     .Title = Broken->Title,
                     .Detail = fillIn(Broken->Detail, Seen, Variables),
                     .Advice = inTermsOf(constructIn(Key.first.Function), Broken->Advice),
                     .Where = Key.first,
                     .Variables = Variables,
                     .Count = Seen.Count,
                     .Bytes = Seen.Bytes,
                     .AtStake = Seen.Time});
  }
}

} // namespace ferry::report
