#include "tools/report/Diff.h"

#include "libomptarget/support/Error.h"
#include "tools/report/Words.h"

#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

#include <set>

namespace ferry::report {
namespace {

using llvm::json::Object;
using llvm::json::Value;

constexpr size_t LinesShown = 15;
constexpr Activity Copies[] = {Activity::Upload, Activity::Download, Activity::DeviceCopy,
                               Activity::Fill};

/// The kernels or the copies of one line, in one profile.
struct Cost {
  Location Where;
  uint64_t Count = 0, Bytes = 0;
  Nanoseconds Time = 0;
};

struct Change {
  bool IsOfKernels = false;
  Cost Before, After; ///< Count is 0 for one that lacks the line.

  int64_t growth() const { return After.Time - Before.Time; }
};

using Lines = std::map<uint64_t, Cost>;
/// By file and function.
using Functions = std::map<std::pair<std::string, std::string>, std::array<Lines, 2>>;

std::string fileOf(const Row &Each) { return llvm::sys::path::filename(Each.Where.File).str(); }

/// The two may have been built in different folders, or from a renamed copy of a file.
Functions gather(const std::array<std::vector<Row>, 2> &Rows) {
  std::array<std::set<std::string>, 2> Files;
  for (const size_t Side : {0, 1})
    for (const Row &Each : Rows[Side])
      Files[Side].insert(fileOf(Each));
  Functions All;
  for (const size_t Side : {0, 1})
    for (const Row &Each : Rows[Side]) {
      const std::string File = Files[1 - Side].contains(fileOf(Each)) ? fileOf(Each) : "";
      Cost &Into = All[{File, shortName(Each.Where.Function)}][Side][Each.Where.Line];
      Into = {Each.Where, Into.Count + Each.Sums.Count, Into.Bytes + Each.Sums.Bytes,
              Into.Time +
                  (Each.Sums.What == Activity::Launch ? Each.Sums.DeviceTime : Each.cost())};
    }
  return All;
}

/// An edit moves the lines below it, so those of a function that has as many as before pair up in
/// order. Others pair up by number.
void pairUp(bool AreKernels, const Lines &Before, Lines After, std::vector<Change> &Into) {
  const bool IsInOrder = Before.size() == After.size();
  for (const auto &[Line, Old] : Before) {
    const auto New = IsInOrder ? After.begin() : After.find(Line);
    Into.push_back({AreKernels, Old, New == After.end() ? Cost() : After.extract(New).mapped()});
  }
  for (const Cost &New : llvm::make_second_range(After))
    Into.push_back({AreKernels, {}, New});
}

/// The largest first.
std::vector<Change> findChanges(const Profile &Before, const Profile &After) {
  std::vector<Change> Changes;
  for (const bool AreKernels : {true, false}) {
    const Activity Launch = Activity::Launch;
    const llvm::ArrayRef<Activity> Which = AreKernels ? llvm::ArrayRef(Launch) : Copies;
    for (const auto &[Name, Sides] :
         gather({mergeRows(Before.Processes, Which), mergeRows(After.Processes, Which)}))
      pairUp(AreKernels, Sides[0], Sides[1], Changes);
  }
  std::ranges::stable_sort(Changes, std::greater(),
                           [](const Change &Each) { return std::abs(Each.growth()); });
  return Changes;
}

struct Total {
  const char *Key, *Label;
  Nanoseconds (*Of)(const Profile &);
};

constexpr Total Totals[] = {
    {"elapsed", "Elapsed", elapsedOf},
    {"kernels", "Kernels",
     [](const Profile &Of) { return sumOf(Of.Processes, Activity::Launch).DeviceTime; }},
    {"copies", "Copies", [](const Profile &Of) { return sumOf(Of.Processes, Copies).Cost; }},
    {"startup", "Start-up",
     [](const Profile &Of) { return sumOf(Of.Processes, StartupActivities).HostTime; }}};

void printRow(llvm::raw_ostream &Out, const std::string &Before, const std::string &After,
              const std::string &Growth, const std::string &What) {
  Out << padded(Before, 11) << padded(After, 10) << padded(Growth, 11) << "  " << printable(What)
      << '\n';
}

std::string signedTime(int64_t Growth) {
  return (Growth < 0 ? "-" : "+") + formatTime(std::abs(Growth));
}

std::string inWords(const Change &Line) {
  const Cost &Old = Line.Before, &New = Line.After;
  auto Amount = [&](const Cost &Of) {
    return Line.IsOfKernels ? counted(Of.Count, "launch", "launches")
                            : formatBytes(Of.Bytes) + " in " + counted(Of.Count, "copy", "copies");
  };
  if (!Old.Count || !New.Count)
    return Old.Count ? nameOf(Old.Where) + ": gone; was " + Amount(Old)
                     : nameOf(New.Where) + ": new; " + Amount(New);
  return nameOf(New.Where) +
         (Old.Where.Line == New.Where.Line ? ""
                                           : " (was line " + std::to_string(Old.Where.Line) + ")") +
         ": " + Amount(New) + (Amount(Old) == Amount(New) ? "" : "; was " + Amount(Old));
}

Value describe(const Cost &Of) {
  if (!Of.Count)
    return nullptr;
  return Object{{"file", Of.Where.File}, {"function", Of.Where.Function},
                {"line", Of.Where.Line}, {"count", Of.Count},
                {"bytes", Of.Bytes},     {"time_ns", Of.Time}};
}

Object describe(const Profile &Whole) {
  Object Result{{"command", commandOf(Whole)}, {"partial", !whyPartial(Whole).empty()}};
  for (const Total &Each : Totals)
    Result[Each.Key + std::string("_ns")] = Each.Of(Whole);
  return Result;
}

void introduce(llvm::raw_ostream &Out, const char *Label, const Profile &Whole) {
  Out << Label << printable(commandOf(Whole) + (Whole.Scope.empty() ? "" : ", only " + Whole.Scope))
      << (whyPartial(Whole).empty() ? "" : " (PARTIAL)")
      << (readsCounters(Whole) ? " (slowed by --kernels)" : "") << '\n';
}

} // namespace

void printDiff(const Profile &Before, const Profile &After, llvm::raw_ostream &Out) {
  introduce(Out, "Before: ", Before);
  introduce(Out, "After:  ", After);
  printRow(Out << '\n', "Before", "After", "Change", "What");
  for (const Total &Each : Totals)
    printRow(Out, formatTime(Each.Of(Before)), formatTime(Each.Of(After)),
             signedTime(Each.Of(After) - Each.Of(Before)), Each.Label);
  Out << '\n';
  const std::vector<Change> Changes = findChanges(Before, After);
  for (const Change &Each : llvm::ArrayRef(Changes).take_front(LinesShown))
    printRow(Out, Each.Before.Count ? formatTime(Each.Before.Time) : "-",
             Each.After.Count ? formatTime(Each.After.Time) : "-", signedTime(Each.growth()),
             inWords(Each));
  if (Changes.size() > LinesShown)
    Out << "\n--json has " << counted(Changes.size() - LinesShown, "smaller change") << ".\n";
}

Object describeDiff(const Profile &Before, const Profile &After) {
  llvm::json::Array Lines;
  for (const Change &Each : findChanges(Before, After))
    Lines.push_back(Object{{"activity", Each.IsOfKernels ? "kernels" : "copies"},
                           {"before", describe(Each.Before)},
                           {"after", describe(Each.After)},
                           {"change_ns", Each.growth()}});
  return Object{{"version", 1},
                {"before", describe(Before)},
                {"after", describe(After)},
                {"lines", std::move(Lines)}};
}

} // namespace ferry::report
