#include "tools/report/KernelLimit.h"
#include "tools/report/Views.h"
#include "tools/report/Words.h"

#include "llvm/Support/JSON.h"

namespace ferry::report {
namespace {

using llvm::json::Array;
using llvm::json::Object;
using llvm::json::Value;

/// Rises only if a key goes away or changes its meaning.
constexpr int JsonVersion = 1;

Value known(uint64_t Figure, uint64_t Unknown = 0) {
  return Figure == Unknown ? Value(nullptr) : Value(Figure);
}

Object describe(const Location &Where, Object Rest) {
  Rest["file"] = Where.File.empty() ? Value(nullptr) : Value(Where.File);
  Rest["function"] = Where.Function.empty() ? Value(nullptr) : Value(Where.Function);
  Rest["line"] = known(Where.Line);
  Rest["place"] = nameOf(Where);
  return Rest;
}

Object describe(const Sum &Total) {
  return Object{{"count", Total.Count},
                {"bytes", Total.Bytes},
                {"host_ns", Total.HostTime},
                {"device_ns", Total.DeviceTime}};
}

Object describeTotals(llvm::ArrayRef<Process> Processes) {
  return Object{{"kernels", describe(sumOf(Processes, Activity::Launch))},
                {"uploads", describe(sumOf(Processes, Activity::Upload))},
                {"downloads", describe(sumOf(Processes, Activity::Download))},
                {"device_copies", describe(sumOf(Processes, Activity::DeviceCopy))},
                {"allocations", describe(sumOf(Processes, Activity::Allocate))},
                {"startup", describe(sumOf(Processes, StartupActivities))}};
}

Object describe(const Row &Each) {
  const profile::TotalRecord &Sums = Each.Sums;
  Object Result = describe(Sum{Sums.Count, Sums.Bytes, Sums.HostTime, Sums.DeviceTime});
  Result["activity"] = nameOf(Sums.What);
  Result["name"] = Each.Name.empty() ? Value(nullptr) : Value(Each.Name);
  return describe(Each.Where, std::move(Result));
}

Value describe(const Row &Kernel, const profile::CountersRecord *Counted, Sources &Code) {
  if (!Counted)
    return nullptr;
  const KernelLimit Limit = judgeKernel(Kernel, *Counted, Code);
  return Object{{"limit", Limit.Kind},
                {"detail", Limit.Detail},
                {"advice", Limit.Advice},
                {"bandwidth", Limit.Bandwidth},
                {"arithmetic", Limit.Arithmetic},
                {"occupancy", Limit.Occupancy},
                {"bytes_per_second", Counted->ByteRate},
                {"peak_bytes_per_second", Counted->PeakByteRate},
                {"single_flops", Counted->SingleRate},
                {"peak_single_flops", Counted->PeakSingleRate},
                {"double_flops", Counted->DoubleRate},
                {"peak_double_flops", Counted->PeakDoubleRate}};
}

Object describeKernel(const Row &Each) {
  const profile::KernelRecord &Kernel = Each.Kernel;
  Object Result = describe(Each);
  Result["title"] = titleOf(Each);
  Result["shortest_ns"] = Each.Sums.Shortest;
  Result["longest_ns"] = Each.Sums.Longest;
  Result["min_teams"] = known(Kernel.FewestTeams);
  Result["max_teams"] = known(Kernel.MostTeams);
  Result["min_threads"] = known(Kernel.FewestThreads);
  Result["max_threads"] = known(Kernel.MostThreads);
  Result["registers"] = known(Kernel.Registers);
  Result["local_bytes"] = Kernel.LocalBytes;
  Result["shared_bytes"] = Kernel.SharedBytes;
  Result["occupancy"] = Kernel.OccupancySum
                            ? Value(Kernel.OccupancySum / profile::ShareScale / Each.Sums.Count)
                            : Value(nullptr);
  return Result;
}

Object describeTransfer(const Row &Each) {
  Object Result = describe(Each);
  Result["bytes_per_second"] =
      Each.cost() ? Value(std::round(1e9 * Each.Sums.Bytes / Each.cost())) : Value(nullptr);
  return Result;
}

Object describe(const Device &Each) {
  return Object{{"number", Each.Facts.Number},
                {"plugin", Each.Plugin},
                {"name", Each.Name},
                {"uid", Each.Uid},
                {"gpu", Each.Facts.IsGpu != 0},
                {"used", Each.wasUsed()},
                {"busy_ns", Each.Facts.Busy},
                {"kernel_ns", Each.Facts.Computing}};
}

Object describe(const Process &Each) {
  Array Devices;
  for (const Device &Own : Each.Devices)
    Devices.push_back(describe(Own));
  return Object{{"label", nameOf(Each)},
                {"program", Each.Program},
                {"host", Each.Host},
                {"pid", Each.Facts.Pid},
                {"rank", known(Each.Facts.Rank, NoNumber)},
                {"complete", Each.Facts.End == Ending::Exit},
                {"elapsed_ns", Each.Facts.Elapsed},
                {"runtime_ns", Each.Facts.InRuntime},
                {"cpu_ns", known(Each.Facts.CpuTime)},
                {"totals", describeTotals(Each)},
                {"devices", std::move(Devices)}};
}

Object describe(const Finding &Each, size_t ProblemNumber, Sources &Code) {
  const Excerpt Quoted = Code.quote(Each.Where);
  return describe(Each.Where, Object{{"kind", Each.Kind},
                                     {"problem", ProblemNumber},
                                     {"title", Each.Title},
                                     {"detail", Each.Detail},
                                     {"advice", Each.Advice},
                                     {"variables", Each.Variables},
                                     {"count", Each.Count},
                                     {"bytes", Each.Bytes},
                                     {"at_stake_ns", Each.AtStake},
                                     {"share", Each.Share},
                                     {"matters", Each.matters()},
                                     {"source", Quoted.Lines},
                                     {"source_changed", Quoted.IsNewerThanRun}});
}

Value describe(const std::optional<Balance> &Ranks) {
  if (!Ranks)
    return nullptr;
  Array Each;
  for (const auto &[Rank, Busy] : Ranks->BusyOfRank)
    Each.push_back(Object{{"rank", Rank}, {"busy_ns", Busy}});
  return Object{{"imbalance", Ranks->imbalance()},
                {"mean_busy_ns", Ranks->Mean},
                {"busiest", Ranks->Busiest},
                {"ranks", std::move(Each)}};
}

/// Adds lists to an object, and notes under "omitted" how many rows each has lost.
class Lists {
public:
  Lists(Object &Into, size_t MostRows) : Into(Into), MostRows(MostRows) {}

  void add(llvm::StringLiteral Key, const auto &Items, auto Describe) {
    Array Rows;
    for (const auto &Item : llvm::ArrayRef(Items).take_front(MostRows))
      Rows.push_back(Describe(Item));
    Into[Key] = std::move(Rows);
    if (Items.size() > MostRows)
      (*Into.try_emplace("omitted", Object()).first->second.getAsObject())[Key] =
          Items.size() - MostRows;
  }

private:
  Object &Into;
  size_t MostRows;
};

void addLists(const Profile &Whole, Lists Out) {
  const std::vector<Problem> Problems = findProblems(Whole);
  std::vector<std::pair<const Finding *, size_t>> Numbered;
  for (const auto &[Index, Findings] : llvm::enumerate(Problems))
    for (const Finding &Each : Findings)
      Numbered.emplace_back(&Each, Index + 1);
  Sources Code(Whole);
  Out.add("findings", Numbered,
          [&](auto &Each) { return describe(*Each.first, Each.second, Code); });

  auto Plainly = [](const auto &Each) { return describe(Each); };
  auto RowsOf = [&](llvm::ArrayRef<Activity> Which) { return mergeRows(Whole.Processes, Which); };
  using enum Activity;
  Out.add("processes", Whole.Processes, Plainly);
  Out.add("kernels", RowsOf(Launch), [&](const Row &Each) {
    Object Result = describeKernel(Each);
    Result["counters"] = describe(Each, countersOf(Whole, Each.Name), Code);
    return Result;
  });
  Out.add("ranges", RowsOf(Range), Plainly);
  Out.add("transfers", RowsOf({Upload, Download, DeviceCopy, Fill}), describeTransfer);
  Out.add("allocations", RowsOf(Allocate), Plainly);
  Out.add("constructs", RowsOf({Region, EnterData, ExitData, Update}), Plainly);
  Out.add("startup", RowsOf(StartupActivities), Plainly);
}

} // namespace

Object describeProfile(const Profile &Whole, size_t MostRows) {
  const std::vector<std::string> Reasons = whyPartial(Whole);
  const bool Forgot =
      llvm::any_of(Whole.Processes, [](const Process &Each) { return Each.Facts.Forgot; });
  const TimeSplit Split = splitTime(Whole);
  const std::string Caveat = caveatOf(Whole);
  Object Result{{"version", JsonVersion},
                {"command", commandOf(Whole)},
                {"started", startOf(Whole) / 1'000'000'000},
                {"elapsed_ns", elapsedOf(Whole)},
                {"exit_status", exitStatusOf(Whole)},
                {"partial", !Reasons.empty()},
                {"partial_reasons", Reasons},
                {"lacked_room", lackedRoom(Whole)},
                {"scope", Whole.Scope.empty() ? Value(nullptr) : Value(Whole.Scope)},
                {"caveat", Caveat.empty() ? Value(nullptr) : Value(Caveat)},
                {"spent", Object{{"kernels", Split.Kernels},
                                 {"copies", Split.Copies},
                                 {"startup", Split.Startup},
                                 {"host", Split.Host}}},
                {"deep", isDeep(Whole)},
                {"all_data_followed", !Forgot},
                {"events", Whole.Events},
                {"thinned", Whole.IsThinned},
                {"device_utilisation", deviceUtilisation(Whole)},
                {"totals", describeTotals(Whole.Processes)},
                {"balance", describe(balanceOf(Whole))}};
  addLists(Whole, Lists(Result, MostRows));
  return Result;
}

} // namespace ferry::report
