#include "libomptarget/support/Error.h"
#include "tools/report/Sources.h"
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
constexpr size_t ProblemsShown = 3;

std::string printable(std::string Text) {
  for (size_t Index = 0; Index < Text.size(); ++Index) {
    const auto Byte = static_cast<unsigned char>(Text[Index]);
    const bool IsC1 = Byte == 0xc2 && static_cast<unsigned char>(Text[Index + 1]) < 0xa0;
    if (Byte < ' ' || Byte == 0x7f || IsC1)
      Text.replace(Index, IsC1 ? 2 : 1, Byte == '\t' ? " " : "?");
  }
  return Text;
}

/// Later lines are indented as far as the lead reaches.
void printWrapped(raw_ostream &Out, StringRef Lead, const std::string &Text) {
  Out << Lead;
  size_t Column = Lead.size();
  const std::string Safe = printable(Text);
  for (const StringRef Word : llvm::split(Safe, ' ')) {
    if (Column > Lead.size() && Column + 1 + Word.size() > Width) {
      (Out << '\n').indent(Column = Lead.size());
    } else if (Column > Lead.size()) {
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
  printField(Out, "Devices",
             Names.empty() ? "none used"
                           : listOf(Names) + ", busy for " + formatShare(deviceUtilisation(Whole)) +
                                 " of the run");
}

void printTransfers(const Profile &Whole, StringRef Label, Activity What, raw_ostream &Out) {
  const Sum Moved = sumOf(Whole.Processes, What);
  if (Moved.Count != 0 || What != Activity::DeviceCopy)
    printField(Out, Label,
               counted(Moved.Count, "transfer") + ", " + formatBytes(Moved.Bytes) + ", " +
                   formatTime(Moved.Cost));
}

void printTotals(const Profile &Whole, raw_ostream &Out) {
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
  if (Whole.IsThinned)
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
  for (const Finding &Other : llvm::drop_begin(Findings))
    printWrapped(Out, "     Also: ",
                 Other.Title + (Other.AtStake ? " (" + formatTime(*Other.AtStake) + ")" : ""));
}

void printProblems(const Profile &Whole, raw_ostream &Out) {
  const std::vector<Problem> Problems = findProblems(Whole);
  Sources Code(Whole);
  for (size_t Index = 0; Index < std::min(Problems.size(), ProblemsShown); ++Index)
    printProblem(Problems[Index], Index + 1, Code, Out);
  Out << '\n';
  if (Problems.empty())
    Out << "  No problems were found" << (whyPartial(Whole).empty() ? "" : " in this part")
        << ".\n";
  if (Problems.size() > ProblemsShown)
    Out << "  The page has " << counted(Problems.size() - ProblemsShown, "smaller problem")
        << ".\n";
  if (!isDeep(Whole) && sumOf(Whole.Processes, {Activity::Upload, Activity::Download}).Count > 1)
    Out << "  'ferry run --deep' also looks for data that moves unchanged.\n";
}

} // namespace

void printSummary(const Profile &Whole, raw_ostream &Out) {
  Out << "profile of " << printable(commandOf(Whole)) << '\n';
  for (const std::string &Reason : whyPartial(Whole))
    printField(Out, "PARTIAL", Reason);
  const uint64_t Status = exitStatusOf(Whole).value_or(0);
  printField(Out, "Elapsed",
             formatTime(elapsedOf(Whole)) +
                 (Status ? ", exit status " + std::to_string(Status) : ""));
  if (Whole.Processes.empty()) {
    printField(Out, "Devices",
               "nothing was offloaded through Ferry. Was the program built with ferry-cc, and did "
               "it reach a target construct?");
    return;
  }
  printTotals(Whole, Out);
  printProblems(Whole, Out);
}

} // namespace ferry::report
