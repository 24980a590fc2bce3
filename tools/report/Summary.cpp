#include "libomptarget/support/Error.h"
#include "tools/report/KernelLimit.h"
#include "tools/report/Views.h"
#include "tools/report/Words.h"

#include "llvm/ADT/StringExtras.h"

#include <set>

namespace ferry::report {
namespace {

using llvm::raw_ostream;
using llvm::StringRef;

constexpr size_t Width = 100;
constexpr size_t LabelWidth = 13;
constexpr size_t ProblemsShown = 3, KernelsShown = 5, RangesShown = 5;

/// Later lines are indented as far as the lead reaches.
void printWrapped(raw_ostream &Out, StringRef Lead, const std::string &Text) {
  Out << Lead;
  const size_t Margin = columnsOf(Lead);
  size_t Column = Margin;
  const std::string Safe = printable(Text);
  for (const StringRef Word : llvm::split(Safe, ' ')) {
    if (Column > Margin && Column + 1 + Word.size() > Width) {
      (Out << '\n').indent(Column = Margin);
    } else if (Column > Margin) {
      Out << ' ';
      ++Column;
    }
    Out << Word;
    Column += Word.size();
  }
  Out << '\n';
}

void printField(raw_ostream &Out, StringRef Label, const std::string &Text) {
  std::string Lead = "  " + Label.str();
  Lead.resize(LabelWidth, ' ');
  printWrapped(Out, Lead, Text);
}

/// The system may take a tenth of a second to end a process that has used a GPU.
std::string baseOfShares(const Profile &Whole) {
  constexpr double Noticeable = 0.98;
  if (Whole.Processes.size() != 1 || readsCounters(Whole))
    return "";
  const Nanoseconds Life = Whole.Processes.front().Facts.Elapsed;
  return Life < Noticeable * elapsedOf(Whole)
             ? "; shares are of the " + formatTime(Life) + " for which Ferry was loaded"
             : "";
}

void printDevices(const Profile &Whole, raw_ostream &Out) {
  std::map<std::string, std::set<std::string>> UidsOfName;
  for (const Process &Owner : Whole.Processes)
    for (const Device &Each : Owner.Devices)
      if (Each.wasUsed())
        UidsOfName[Each.Name].insert(Owner.Host + Each.Uid);
  std::vector<std::string> Names;
  Names.reserve(UidsOfName.size());
  for (const auto &[Name, Uids] : UidsOfName)
    Names.push_back(Uids.size() == 1 ? Name : grouped(Uids.size()) + " x " + Name);
  // Most of that time would be ncu's.
  const std::string Busy =
      readsCounters(Whole) ? ""
                           : ", busy for " + formatShare(deviceUtilisation(Whole)) + " of the run";
  printField(Out, "Devices", Names.empty() ? "none used" : listOf(Names) + Busy);
}

void printTransfers(const Profile &Whole, StringRef Label, Activity What, raw_ostream &Out) {
  const Sum Moved = sumOf(Whole.Processes, What);
  if (Moved.Count != 0 || What != Activity::DeviceCopy)
    printField(Out, Label,
               counted(Moved.Count, "transfer") + ", " + formatBytes(Moved.Bytes) + ", " +
                   formatTime(Moved.Cost));
}

void printSplit(const Profile &Whole, raw_ostream &Out) {
  const TimeSplit Split = splitTime(Whole);
  std::vector<std::pair<double, const char *>> Parts = {{Split.Kernels, "kernels "},
                                                        {Split.Copies, "copies "},
                                                        {Split.Startup, "start-up "},
                                                        {Split.Host, "the host alone "}};
  std::ranges::stable_sort(Parts, std::greater(), [](auto &Each) { return Each.first; });
  std::vector<std::string> Words;
  for (const auto &[Share, Name] : Parts)
    if (Share >= LeastShare)
      Words.push_back(Name + formatShare(Share));
  printField(Out, "Spent in", llvm::join(Words, ", "));
}

void printShare(raw_ostream &Out, Nanoseconds Time, double Share, const std::string &Text) {
  printWrapped(Out, "  " + padded(formatTime(Time), 9) + padded(formatShare(Share), 6) + "  ",
               Text);
}

void printKernels(const Profile &Whole, raw_ostream &Out) {
  const std::vector<Row> Kernels = kernelsOf(Whole);
  const double All = std::max<Nanoseconds>(1, sumOf(Whole.Processes, Activity::Launch).DeviceTime);
  Sources Code(Whole);
  for (const auto &[Index, Each] :
       llvm::enumerate(llvm::ArrayRef(Kernels).take_front(KernelsShown))) {
    const Nanoseconds Time = Each.Sums.DeviceTime;
    const double Share = readsCounters(Whole) ? Time / All : shareOfRun(Whole, Time);
    if (Share < LeastShare)
      return;
    if (Index == 0)
      Out << "\n  The costliest kernels, with their shares of "
          << (readsCounters(Whole) ? "all kernels' time" : "the run") << ":\n";
    printShare(Out, Time, Share,
               titleOf(Each) + ", " + counted(Each.Sums.Count, "launch", "launches"));
    if (const profile::CountersRecord *Counted = countersOf(Whole, Each.Name)) {
      const KernelLimit Limit = judgeKernel(Each, *Counted, Code);
      const std::string Indent(19, ' ');
      printWrapped(Out, Indent,
                   "Bandwidth " + formatShare(Limit.Bandwidth) + ", arithmetic " +
                       formatShare(Limit.Arithmetic) + ", occupancy " +
                       formatShare(Limit.Occupancy) + ".");
      printWrapped(Out, Indent, Limit.Detail + " " + Limit.Advice);
    }
  }
}

void printRanges(const Profile &Whole, raw_ostream &Out) {
  const std::vector<Row> Ranges = mergeRows(Whole.Processes, Activity::Range);
  if (!Ranges.empty())
    Out << "\n  The program's longest ranges, for --range:\n";
  for (const Row &Each : llvm::ArrayRef(Ranges).take_front(RangesShown))
    printShare(Out, Each.Sums.HostTime, shareOfRun(Whole, Each.Sums.HostTime),
               "'" + Each.Name + "', " + counted(Each.Sums.Count, "time"));
}

void printTotals(const Profile &Whole, raw_ostream &Out) {
  if (!readsCounters(Whole))
    printSplit(Whole, Out);
  printDevices(Whole, Out);
  const Sum Kernels = sumOf(Whole.Processes, Activity::Launch);
  printField(Out, "Kernels",
             counted(Kernels.Count, "launch", "launches") + ", " + formatTime(Kernels.DeviceTime));
  printTransfers(Whole, "To device", Activity::Upload, Out);
  printTransfers(Whole, "To host", Activity::Download, Out);
  printTransfers(Whole, "On device", Activity::DeviceCopy, Out);
  printField(Out, "Start-up", formatTime(sumOf(Whole.Processes, StartupActivities).HostTime));
  if (const std::optional<Balance> Ranks = balanceOf(Whole))
    printField(Out, "Ranks",
               grouped(Ranks->BusyOfRank.size()) + ", summed above; imbalance " +
                   formatShare(Ranks->imbalance()) + ", with devices busy from " +
                   formatTime(Ranks->Least) + " (rank " + std::to_string(Ranks->Idlest) + ") to " +
                   formatTime(Ranks->Most) + " (rank " + std::to_string(Ranks->Busiest) + ")");
  else if (Whole.Processes.size() > 1)
    printField(Out, "Processes", grouped(Whole.Processes.size()) + ", summed above");
  if (Whole.IsThinned && !Whole.IsSpan)
    printField(Out, "Timeline",
               "thinned, from " + counted(Whole.Events, "event") + "; the totals are exact");
}

void printProblem(const Problem &Findings, size_t Number, Sources &Code, raw_ostream &Out) {
  const Finding &Worst = Findings.front();
  const char *Indent = "     ";
  Out << '\n';
  printWrapped(Out, "  " + std::to_string(Number) + ". ",
               Worst.Title + (Worst.AtStake ? ": up to " + formatTime(*Worst.AtStake) + ", " +
                                                  formatShare(Worst.Share) + " of the run"
                                            : ""));
  if (Worst.Where.isKnown())
    Out << Indent << printable(nameOf(Worst.Where)) << '\n';
  if (const Excerpt Quoted = Code.quote(Worst.Where);
      !Quoted.IsNewerThanRun && !Quoted.Lines.empty())
    Out << Indent << "| " << printable(StringRef(Quoted.Lines.front()).ltrim().str()) << '\n';
  printWrapped(Out, Indent, Worst.Detail);
  printWrapped(Out, "     Fix: ", Worst.Advice);
  for (const Finding &Other :
       llvm::make_filter_range(llvm::drop_begin(Findings), std::mem_fn(&Finding::matters)))
    printWrapped(Out, "     Also: ",
                 Other.Title + (Other.AtStake ? " (" + formatTime(*Other.AtStake) + ")" : ""));
}

bool usesCuda(const Process &Owner) {
  return llvm::any_of(Owner.Devices,
                      [](const Device &Each) { return Each.wasUsed() && Each.Plugin == "CUDA"; });
}

void printProblems(const Profile &Whole, raw_ostream &Out) {
  std::vector<Problem> Problems = findProblems(Whole);
  const size_t Slight =
      std::erase_if(Problems, [](const Problem &Each) { return !Each.front().matters(); });
  Sources Code(Whole);
  for (size_t Index = 0; Index < std::min(Problems.size(), ProblemsShown); ++Index)
    printProblem(Problems[Index], Index + 1, Code, Out);
  Out << '\n';
  if (const std::string Caveat = caveatOf(Whole); !Caveat.empty())
    return printWrapped(Out, "  ", Caveat);
  if (Problems.empty())
    Out << (Slight ? "  No problem that costs 1% of the run was found" : "  No problems were found")
        << (whyPartial(Whole).empty() && Whole.Scope.empty() ? "" : " in this part") << ".\n";
  if (Problems.size() > ProblemsShown)
    Out << "  The page has " << counted(Problems.size() - ProblemsShown, "smaller problem")
        << ".\n";
  if (splitTime(Whole).Kernels >= 0.5 && llvm::any_of(Whole.Processes, usesCuda))
    Out << "  'ferry run --kernels' says what limits each kernel.\n";
  if (const Sum Moved = sumOf(Whole.Processes, {Activity::Upload, Activity::Download});
      !isDeep(Whole) && Moved.Count > 1 && shareOfRun(Whole, Moved.Cost) >= LeastShare)
    Out << "  'ferry run --deep' also looks for data that moves unchanged.\n";
}

} // namespace

void printSummary(const Profile &Whole, raw_ostream &Out) {
  Out << "profile of " << printable(commandOf(Whole)) << '\n';
  for (const std::string &Reason : whyPartial(Whole))
    printField(Out, "PARTIAL", Reason);
  if (!Whole.Scope.empty())
    printField(Out, "Only", Whole.Scope);
  const uint64_t Status = exitStatusOf(Whole).value_or(0);
  printField(Out, "Elapsed",
             formatTime(elapsedOf(Whole)) + baseOfShares(Whole) +
                 (Status ? ", exit status " + std::to_string(Status) : ""));
  if (Whole.Processes.empty()) {
    if (!lackedRoom(Whole))
      printField(
          Out, "Devices",
          "nothing was offloaded through Ferry. Was the program built with ferry-cc, and did "
          "it reach a target construct?");
    return;
  }
  printTotals(Whole, Out);
  printKernels(Whole, Out);
  printRanges(Whole, Out);
  printProblems(Whole, Out);
}

} // namespace ferry::report
