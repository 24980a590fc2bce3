#include "base/Diagnostics.h"
#include "libomptarget/support/Error.h"
#include "tools/report/Commands.h"
#include "tools/report/Diff.h"
#include "tools/report/Narrowing.h"
#include "tools/report/Views.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

#include <cmath>

namespace ferry {
namespace {

using llvm::StringRef;
using report::Nanoseconds;

struct ReportOptions {
  std::vector<StringRef> Folders;
  bool AsJson = false;
  std::string Range;
  std::optional<Nanoseconds> From, To;
};

llvm::Expected<Nanoseconds> parseTime(StringRef Option, StringRef Text) {
  constexpr std::pair<StringRef, double> Units[] = {
      {"", 1e9}, {"s", 1e9}, {"ms", 1e6}, {"us", 1e3}, {"µs", 1e3}, {"ns", 1}, {"min", 60e9}};
  const StringRef Number =
      Text.trim().take_while([](char Each) { return llvm::isDigit(Each) || Each == '.'; });
  const StringRef Unit = Text.trim().drop_front(Number.size()).ltrim();
  double Value = 0;
  for (const auto &[Name, Length] : Units)
    if (Unit.equals_insensitive(Name) && !Number.empty() && llvm::to_float(Number, Value) &&
        Value * Length < 1e18)
      return std::llround(Value * Length);
  return makeError(Option + " needs a time, such as 1.5s or 200ms, and got '" + Text + "'");
}

llvm::Error takeWord(CommandArguments &Rest, ReportOptions &Options) {
  const StringRef Word = Rest.consume_front();
  std::string Value;
  if (takeOption("--from", Word, Rest, Value))
    return parseTime("--from", Value).moveInto(Options.From);
  if (takeOption("--to", Word, Rest, Value))
    return parseTime("--to", Value).moveInto(Options.To);
  if (takeOption("--range", Word, Rest, Options.Range))
    return Options.Range.empty() ? makeError("--range needs a name") : llvm::Error::success();
  if (Word == "--json")
    Options.AsJson = true;
  else if (Word.starts_with("-"))
    return makeError("'" + Word + "' is not an option");
  else
    Options.Folders.push_back(Word);
  return llvm::Error::success();
}

llvm::Expected<ReportOptions> parseOptions(CommandArguments Arguments, size_t Folders,
                                           StringRef Usage) {
  ReportOptions Options;
  auto Refuse = [&](const llvm::Twine &Why) { return makeError(Why + "; usage: " + Usage); };
  while (!Arguments.empty())
    if (llvm::Error Err = takeWord(Arguments, Options))
      return Refuse(llvm::toString(std::move(Err)));
  if (Options.Folders.empty())
    return Refuse("no folder was given");
  if (Options.Folders.size() != Folders)
    return Refuse(Folders == 1 ? "a report is of one folder" : "a comparison is of two folders");
  if (!Options.Range.empty() && (Options.From || Options.To))
    return Refuse("give --range or a span of time, not both");
  if (Options.To && *Options.To <= Options.From.value_or(0))
    return Refuse("--to must be later than --from");
  return Options;
}

llvm::Expected<report::Profile> openProfile(StringRef Folder, const ReportOptions &Options) {
  llvm::Expected<report::Profile> Whole = report::readProfile(Folder);
  if (!Whole)
    return Whole;
  for (const std::string &Message : Whole->Unread)
    tell("warning: " + Message);
  if (llvm::Error Err = !Options.Range.empty() ? report::narrowToRange(*Whole, Options.Range)
                        : Options.From || Options.To
                            ? report::narrowToSpan(*Whole, Options.From.value_or(0),
                                                   Options.To.value_or(UINT64_MAX))
                            : llvm::Error::success())
    return withContext(std::move(Err), "'" + Folder + "'");
  return Whole;
}

void printJson(llvm::json::Object Data) {
  llvm::json::OStream(llvm::outs(), /*IndentSize=*/2).value(std::move(Data));
  llvm::outs() << '\n';
}

/// An earlier page stays unless the new one is whole.
llvm::Error savePage(const report::Profile &Whole, llvm::StringRef Path) {
  auto Draft = llvm::sys::fs::TempFile::create(Path + ".%%%%%%");
  if (!Draft)
    return Draft.takeError();
  llvm::raw_fd_ostream Out(Draft->FD, /*shouldClose=*/false);
  report::writePage(Whole, Out);
  Out.flush();
  const std::error_code Cause = Out.error();
  Out.clear_error();
  return Cause ? llvm::joinErrors(llvm::errorCodeToError(Cause), Draft->discard())
               : Draft->keep(Path);
}

} // namespace

llvm::Error runReport(CommandArguments Arguments) {
  llvm::Expected<ReportOptions> Options = parseOptions(Arguments, 1, ReportUsage);
  if (!Options)
    return Options.takeError();
  llvm::Expected<report::Profile> Whole = openProfile(Options->Folders[0], *Options);
  if (!Whole)
    return Whole.takeError();

  llvm::SmallString<128> Page = Options->Folders[0];
  llvm::sys::path::append(Page, Whole->Scope.empty() ? "report.html" : "part.html");
  llvm::Error Unwritten = savePage(*Whole, Page);

  if (Options->AsJson) {
    llvm::json::Object Data = report::describeProfile(*Whole);
    Data["page"] = Unwritten ? llvm::json::Value(nullptr) : report::validText(Page);
    printJson(std::move(Data));
  } else {
    report::printSummary(*Whole, llvm::outs() << "Ferry's ");
    if (!Unwritten)
      llvm::outs() << "\nReport: " << Page << '\n';
  }
  llvm::outs().flush();
  return withContext(std::move(Unwritten),
                     "cannot write '" + Page + "' (copy the folder to where it can be written)");
}

llvm::Error runDiff(CommandArguments Arguments) {
  llvm::Expected<ReportOptions> Options = parseOptions(Arguments, 2, DiffUsage);
  if (!Options)
    return Options.takeError();
  std::array<report::Profile, 2> Sides;
  for (auto [Folder, Side] : llvm::zip(Options->Folders, Sides))
    if (llvm::Error Err = openProfile(Folder, *Options).moveInto(Side))
      return Err;
  if (Options->AsJson)
    printJson(report::describeDiff(Sides[0], Sides[1]));
  else
    report::printDiff(Sides[0], Sides[1], llvm::outs());
  return llvm::Error::success();
}

} // namespace ferry
