#include "base/Diagnostics.h"
#include "libomptarget/support/Error.h"
#include "tools/report/Commands.h"
#include "tools/report/Views.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

namespace ferry {
namespace {

struct ReportOptions {
  llvm::StringRef Folder;
  bool AsJson = false;
};

llvm::Expected<ReportOptions> parseOptions(CommandArguments Arguments) {
  const char *Usage = "; usage: ferry report DIR [--json]";
  ReportOptions Options;
  for (const llvm::StringRef Argument : Arguments) {
    if (Argument == "--json")
      Options.AsJson = true;
    else if (Argument.starts_with("-"))
      return makeError("'" + Argument + "' is not an option" + Usage);
    else if (!Options.Folder.empty())
      return makeError(llvm::Twine("a report is of one folder") + Usage);
    else
      Options.Folder = Argument;
  }
  if (Options.Folder.empty())
    return makeError(llvm::Twine("no folder was given") + Usage);
  return Options;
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
  llvm::Expected<ReportOptions> Options = parseOptions(Arguments);
  if (!Options)
    return Options.takeError();
  llvm::Expected<report::Profile> Whole = report::readProfile(Options->Folder);
  if (!Whole)
    return Whole.takeError();
  for (const std::string &Message : Whole->Unread)
    tell("warning: " + Message);

  llvm::SmallString<128> Page = Options->Folder;
  llvm::sys::path::append(Page, "report.html");
  llvm::Error Unwritten = savePage(*Whole, Page);

  if (Options->AsJson) {
    llvm::json::Object Data = report::describeProfile(*Whole);
    Data["page"] = Unwritten ? llvm::json::Value(nullptr) : report::validText(Page);
    llvm::json::OStream(llvm::outs(), /*IndentSize=*/2).value(std::move(Data));
    llvm::outs() << '\n';
  } else {
    report::printSummary(*Whole, llvm::outs() << "Ferry's ");
    if (!Unwritten)
      llvm::outs() << "\nReport: " << Page << '\n';
  }
  llvm::outs().flush();
  return withContext(std::move(Unwritten),
                     "cannot write '" + Page + "' (copy the folder to where it can be written)");
}

} // namespace ferry
