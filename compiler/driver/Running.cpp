#include "compiler/driver/Running.h"

#include "base/Diagnostics.h"
#include "base/ElfView.h"
#include "base/Files.h"
#include "compiler/driver/Inputs.h"
#include "compiler/driver/RegionReport.h"
#include "compiler/driver/ReportProtocol.h"

#include "llvm/Support/Program.h"

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <unistd.h>

using llvm::StringRef;

namespace ferry {
namespace {

int precompile(const std::string &Program, const Invocation &Plan) {
  Flags Arguments = Plan.clangArguments();
  llvm::append_range(Arguments, Flags{"-fsyntax-only", "-Qunused-arguments"});
  llvm::Expected<int> Status = runAndWait(Program, Arguments);
  if (!Status)
    return exitStatus(Status.takeError());
  return *Status ? *Status : exitStatus(writeHeaderStandIns(Plan.Build));
}

std::string linesKeptIn(const std::string &Program) {
  const auto Bytes = llvm::MemoryBuffer::getFile(Program);
  const std::optional<ElfView> View =
      Bytes ? ElfView::open((*Bytes)->getBufferStart(), (*Bytes)->getBufferSize()) : std::nullopt;
  std::string Lines(View ? View->contents(abi::RegionSection) : "");
  std::erase(Lines, '\0');
  return Lines;
}

} // namespace

llvm::Error execute(const std::string &Program, const Flags &Arguments) {
  std::vector<const char *> Command{Program.c_str()};
  for (const std::string &Argument : Arguments)
    Command.push_back(Argument.c_str());
  Command.push_back(nullptr);
  execv(Program.c_str(), const_cast<char *const *>(Command.data()));
  return llvm::createStringError("cannot run %s: %s", Program.c_str(), std::strerror(errno));
}

llvm::Expected<int> runAndWait(StringRef Program, const Flags &Arguments,
                               llvm::ArrayRef<std::optional<StringRef>> Streams) {
  std::vector<StringRef> Command{Program};
  llvm::append_range(Command, Arguments);
  std::string Problem;
  int Status = llvm::sys::ExecuteAndWait(Program, Command, std::nullopt, Streams, 0, 0, &Problem);
  if (Status < 0)
    return llvm::createStringError(Program + " failed: " + Problem);
  return Status;
}

int withReport(const Invocation &Plan,
               llvm::function_ref<llvm::Expected<int>(const std::string &)> Work) {
  int Status = 0;
  llvm::Error Failure = withScratchFolder([&](const std::string &Scratch) -> llvm::Error {
    const std::string Path = Scratch + "/regions";
    if (Plan.Chosen.ReportsRegions)
      setenv(abi::RegionReportVariable, Path.c_str(), /*overwrite=*/1);
    if (llvm::Error Err = Work(Scratch).moveInto(Status))
      return Err;
    if (Plan.Chosen.ReportsRegions && Plan.Build.Links && Status == 0)
      abi::reportLines(linesKeptIn(Plan.Build.Output.empty() ? "a.out" : Plan.Build.Output));
    llvm::errs() << formatRegionReport(llvm::expectedToOptional(readWholeFile(Path)).value_or(""));
    return llvm::Error::success();
  });
  return Failure ? exitStatus(std::move(Failure)) : Status;
}

bool needsEmptyObject(const Invocation &Plan) {
  return !Plan.Build.OnlyChecks && mayLinkDeviceArchive(Plan.Build);
}

llvm::Expected<int> runClang(const std::string &Program, const Invocation &Plan,
                             bool NeedsEmptyObject, const std::string &Scratch) {
  Flags Arguments = Plan.clangArguments();
  if (NeedsEmptyObject) {
    Arguments.insert(Arguments.begin(), Scratch + "/empty.o");
    if (llvm::Expected<int> Status = runAndWait(Program, Plan.emptyObject(Arguments.front()));
        !Status || *Status)
      return Status;
  }
  return runAndWait(Program, Arguments);
}

void tryLinks(const std::string &Program, const Invocation &Plan, const std::string &Scratch) {
  for (const Flags &Link : Plan.trialLinks(Scratch + "/trial"))
    llvm::consumeError(runAndWait(Program, Link, {"", "", ""}).takeError());
}

int build(const std::string &Program, const Invocation &Plan) {
  if (Plan.Build.Links && !Plan.Notice.empty())
    tell(Plan.Notice);
  if (Plan.Build.precompiles())
    return precompile(Program, Plan);
  const bool NeedsEmptyObject = needsEmptyObject(Plan);
  if (!NeedsEmptyObject && !Plan.Chosen.asksAboutCode())
    return exitStatus(execute(Program, Plan.clangArguments()));
  return withReport(Plan, [&](const std::string &Scratch) {
    llvm::Expected<int> Status = runClang(Program, Plan, NeedsEmptyObject, Scratch);
    if (Status && *Status == 0)
      tryLinks(Program, Plan, Scratch);
    return Status;
  });
}

} // namespace ferry
