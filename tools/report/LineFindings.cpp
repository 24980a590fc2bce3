/// \file
/// The findings that belong to one source line.
#include "base/OpenAccWords.h"
#include "libomptarget/support/Error.h"
#include "tools/report/Findings.h"
#include "tools/report/Sources.h"
#include "tools/report/Words.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <set>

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

/// What the code at a line does already.
enum Habit : uint8_t {
  Defers = 1,
  Updates = 2,
  SharesLoop = 4,
  Collapses = 8,
  AsksForOneTeam = 16
};

/// A sentence of advice, for a line that has all habits of If and none of Unless.
struct Step {
  const char *Text = nullptr;
  uint8_t Unless = 0;
  uint8_t If = 0;
};

struct Rule {
  Symptom Seen;
  const char *Kind;
  const char *Title;
  /// {count}, {all}, {bytes}, {time} and {data} stand for the evidence.
  const char *Detail;
  std::array<Step, 4> Advice;
  uint64_t LeastCount = 1;
  Nanoseconds LeastTime = 0;
};

constexpr Rule Rules[] = {
    {Symptom::SentAgain,
     "duplicate-transfer",
     "Data is sent again unchanged",
     "{count} of {all} uploads of {data} held the same bytes as the one before: {bytes} in all.",
     {{{"Send it once, with 'target data map(to: ...)' around the loop or 'target enter data'.",
        Updates},
       {"Use 'target update to' only when the host has changed it."}}}},
    {Symptom::FetchedAgain,
     "duplicate-transfer",
     "Data is fetched again unchanged",
     "{count} of {all} downloads of {data} held the same bytes as the one before: {bytes} in all.",
     {{{"Fetch it only after a kernel has changed it and the host needs it, or fetch only the "
        "section that changed."}}}},
    {Symptom::CameBackUnchanged,
     "round-trip",
     "Data comes back as it was sent",
     "{count} of {all} downloads of {data} brought back just what the host had sent: {bytes} in "
     "all.",
     {{{"Map what kernels only read with 'map(to: ...)'. An array with no map type is copied both "
        "ways.",
        Updates},
       {.Text = "Leave what kernels only read out of this update.", .If = Updates}}}},
    {Symptom::SentBackUnchanged,
     "round-trip",
     "Data goes to the host and straight back",
     "{count} of {all} uploads of {data} returned just what the device had sent: {bytes} in all.",
     {{{"Keep it on the device between kernels, with 'target data' around them, and use 'target "
        "update from' where the host reads it.",
        Updates},
       {.Text = "Leave what the host only reads out of this update.", .If = Updates}}}},
    {Symptom::AllocatedAgain,
     "repeated-allocation",
     "Data is mapped again and again",
     "{count} of {all} allocations of {data} were for data that had been on the device and was "
     "freed. The time includes the copies that came with them.",
     {{{"Allocate once, outside the loop, with 'target data' or 'target enter data'. Regions "
        "inside then find the data present, and copy nothing."}}}},
    {Symptom::UnusedUpload,
     "unused-transfer",
     "Data is sent that no kernel can have read",
     "{count} of {all} uploads of {data} were overwritten, freed or left at exit before any kernel "
     "ran: {bytes} in all.",
     {{{"Drop the copy."},
       {"If it is the first of two, map the data with 'map(alloc: ...)'.", Updates}}}},
    {Symptom::UnusedAllocation,
     "unused-allocation",
     "Memory is allocated that no kernel uses",
     "No kernel ran during {count} of {all} allocations of {data}: {bytes} in all.",
     {{{"Remove the mapping, or move it to where the kernels that need it run."}}}},
    {.Seen = Symptom::StagedAgain,
     .Kind = "pageable-transfer",
     .Title = "Pageable memory moves again and again",
     .Detail = "{count} of {all} copies of {data} went through Ferry's buffers, which added {time} "
               "to the time of the link.",
     .Advice = {{{"Allocate it with omp_alloc, from an allocator with the 'pinned' trait. If it "
                  "stays mapped, linking with -gpu=pinned does the same."}}},
     .LeastTime = Millisecond},
    {.Seen = Symptom::OneThread,
     .Kind = "one-thread",
     .Title = "A kernel runs on one thread",
     .Detail = "{count} of {all} launches ran on a single thread of the device, for {time}.",
     .Advice = {{{"Share the loop out with 'target teams distribute parallel for'.", SharesLoop},
                 {"Work that must be serial is faster on the host."}}},
     .LeastTime = Millisecond},
    {.Seen = Symptom::OneTeam,
     .Kind = "one-team",
     .Title = "A kernel runs on one team",
     .Detail = "{count} of {all} launches had a single team, for {time}. On a GPU, a team uses one "
               "multiprocessor and leaves the others idle.",
     .Advice = {{{"Use 'target teams distribute parallel for'.", SharesLoop},
                 {.Text = "Drop the clause that asks for one team.",
                  .If = SharesLoop | AsksForOneTeam},
                 {"Share out more iterations.", AsksForOneTeam, SharesLoop},
                 {"If the outer loop is short, add 'collapse'.", Collapses}}},
     .LeastTime = Millisecond},
    {.Seen = Symptom::BriefKernel,
     .Kind = "small-kernel",
     .Title = "A kernel is too small to pay for its launch",
     .Detail = "{count} of {all} launches ran for less time than a launch costs. The host spent "
               "{time} on them.",
     .Advice = {{{"Give each launch more work: move the host's loop into the region, or fuse "
                  "neighbouring regions."},
                 {"'nowait' with 'depend' hides the waits between them.", Defers}}},
     .LeastCount = 100},
    {.Seen = Symptom::IdleBefore,
     .Kind = "idle-device",
     .Title = "The device waits for the host",
     .Detail = "Before this line, host code left the device idle for {time} in all.",
     .Advice = {{{"Offload or shorten the host code that runs just before it."},
                 {"Or overlap that with the kernels before it, with 'nowait'.", Defers}}},
     .LeastTime = 100 * Millisecond}};

/// By line. The profile tells of some, and the source, if it can be read, of the others.
class Habits {
public:
  explicit Habits(const Profile &Whole) : Code(Whole) {
    int64_t DeferredLead = 0;
    for (const Row &Each : mergeRows(Whole.Processes, {Activity::Launch, Activity::Update})) {
      const bool IsUpdate = Each.Sums.What == Activity::Update;
      Recorded[Each.Where] |= (Each.Sums.IsNowait ? Defers : 0) | (IsUpdate ? Updates : 0) |
                              (Each.Kernel.MostIterations ? SharesLoop : 0) |
                              (Each.Kernel.AskedTeams == 1 ? AsksForOneTeam : 0);
      DeferredLead += IsUpdate ? 0 : Each.Sums.IsNowait ? Each.Sums.Count : -Each.Sums.Count;
    }
    OfAll = DeferredLead > 0 ? Defers : 0;
  }

  std::string advise(const Rule &Broken, const Location &Where) {
    const uint8_t Own = OfAll | Recorded[Where] | (Code.says(Where, "nowait") ? Defers : 0) |
                        (Code.says(Where, "collapse") ? Collapses : 0);
    std::vector<std::string> Sentences;
    for (const Step &Each : Broken.Advice)
      if (Each.Text && !(Own & Each.Unless) && (Own & Each.If) == Each.If)
        Sentences.emplace_back(Each.Text);
    return inTermsOf(constructIn(Where.Function), llvm::join(Sentences, " "));
  }

private:
  Sources Code;
  std::map<Location, uint8_t> Recorded;
  uint8_t OfAll = 0;
};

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
  for (const Process &Owner : Whole.Processes) {
    // Ranges split a row, and some of its parts may lack the symptom.
    using Kin = std::tuple<const Location &, const std::string &, Activity, uint64_t>;
    auto KinOf = [](const Row &Each) {
      return Kin(Each.Where, Each.Name, Each.Sums.What, Each.Sums.Device);
    };
    std::map<Kin, uint64_t> Counts;
    std::set<std::pair<Kin, Symptom>> Counted;
    for (const Row &Each : Owner.Rows)
      Counts[KinOf(Each)] += Each.Sums.Count;
    for (const Row &Each : Owner.Rows)
      for (const profile::SymptomRecord &Seen : Each.Symptoms) {
        if (Seen.What == Symptom::IdleBefore && !isStarved(Owner, Each.Sums.Device))
          continue;
        Evidence &Into = Gathered[{Each.Where, Seen.What}];
        Into.Count += Seen.Count;
        Into.OutOf += Counted.emplace(KinOf(Each), Seen.What).second ? Counts[KinOf(Each)] : 0;
        Into.Bytes += Seen.Bytes;
        Into.Time += Seen.Time;
        if (Seen.Bytes != 0 && !Each.Name.empty())
          Into.TimeOfVariable[Each.Name] += Seen.Time;
      }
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
  Habits Known(Whole);
  for (const auto &[Key, Seen] : gatherEvidence(Whole)) {
    const Rule *Broken = std::ranges::find(Rules, Key.second, &Rule::Seen);
    if (Broken == std::end(Rules) || Seen.Count < Broken->LeastCount ||
        Seen.Time < Broken->LeastTime)
      continue;
    const std::vector<std::string> Variables = variablesOf(Seen);
    Found.push_back({.Kind = Broken->Kind,
                     .Title = Broken->Title,
                     .Detail = fillIn(Broken->Detail, Seen, Variables),
                     .Advice = Known.advise(*Broken, Key.first),
                     .Where = Key.first,
                     .Variables = Variables,
                     .Count = Seen.Count,
                     .Bytes = Seen.Bytes,
                     .AtStake = Seen.Time});
  }
}

} // namespace ferry::report
