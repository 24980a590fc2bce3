#include "base/Diagnostics.h"
#include "base/ShellWord.h"
#include "compiler/driver/Toolchain.h"
#include "libomptarget/support/Error.h"
#include "libomptarget/trace/Ranges.h"
#include "tools/launch/Child.h"
#include "tools/launch/StandIn.h"
#include "tools/report/Commands.h"
#include "tools/report/Ncu.h"
#include "tools/report/RunFolder.h"
#include "tools/report/Views.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Program.h"

#include <chrono>
#include <csignal>

namespace ferry {
namespace {

using llvm::StringRef;
using report::RunFolder;

constexpr const char *FolderVariable = "FERRY_PROFILE_DIR";

struct RunOptions {
  std::string Folder;
  bool IsDeep = false;
  bool ReadsCounters = false;
  CommandArguments Command;
};

llvm::Expected<RunOptions> parseOptions(CommandArguments Arguments) {
  const char *Usage = "; usage: ferry run [--out DIR] [--deep] [--kernels] -- COMMAND";
  RunOptions Options;
  while (!Arguments.empty() && Arguments.front()[0] == '-') {
    const StringRef Option = Arguments.consume_front();
    if (Option == "--")
      break;
    if (Option == "--deep") {
      Options.IsDeep = true;
    } else if (Option == "--kernels") {
      Options.ReadsCounters = true;
    } else if (takeOption("--out", Option, Arguments, Options.Folder)) {
      if (Options.Folder.empty())
        return makeError(llvm::Twine("--out needs a folder") + Usage);
    } else {
      return makeError("'" + Option + "' is not an option" + Usage);
    }
  }
  if (Arguments.empty() || *Arguments.front() == '\0')
    return makeError(llvm::Twine("no command was given") + Usage);
  Options.Command = Arguments;
  return Options;
}

/// Ends the process if there is none, before any folder is claimed.
std::string findProgram(StringRef Name) {
  const llvm::ErrorOr<std::string> Path = llvm::sys::findProgramByName(Name);
  if (Path && llvm::sys::fs::can_execute(*Path))
    return *Path;
  const bool Exists = Path && llvm::sys::fs::exists(*Path);
  const bool IsHere = !Path && llvm::sys::fs::exists(Name);
  tell("error: cannot run '" + Name + "': " +
       (Exists   ? "it is not an executable file"
        : IsHere ? "it is not in PATH; put ./ before its name"
                 : "there is no such program"));
  std::exit(Exists ? report::NotExecutableStatus : report::NotFoundStatus);
}

void prepareEnvironment(const RunFolder *Folder, bool IsDeep) {
  if (!Folder) {
    unsetenv(FolderVariable);
    return;
  }
  // Settings lose their outer spaces, which the slash protects.
  setenv(FolderVariable, (Folder->absolutePath() + "/").str().c_str(), /*replace=*/1);
  if (const std::string Tool = findPrefix() + trace::NvtxTool; llvm::sys::fs::exists(Tool))
    setenv(trace::NvtxToolVariable, Tool.c_str(), /*replace=*/0);
  if (IsDeep)
    setenv("FERRY_PROFILE_DEEP", "1", /*replace=*/1);
}

void summarise(const RunFolder &Folder) {
  const std::string Next = "ferry report " + shellWord(Folder.name());
  if (Folder.leadsUnknownRanks())
    tell("when all ranks have ended, see the profile with: " + Next);
  if (!Folder.isLastToFinish())
    return;
  llvm::Expected<report::Profile> Whole = report::readProfile(Folder.absolutePath());
  if (!Whole) {
    tell("warning: " + llvm::toString(Whole.takeError()));
    return;
  }
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  report::printSummary(*Whole, Out);
  tell(Text + "  For the page: " + Next);
}

} // namespace

llvm::Error runRun(CommandArguments Arguments) {
  llvm::Expected<RunOptions> Options = parseOptions(Arguments);
  if (!Options)
    return Options.takeError();
  if (llvm::Error Err = standInForLlvm(findProgram(Options->Command.front())))
    return Err;
  std::string Ncu;
  if (llvm::Error Err =
          Options->ReadsCounters ? report::findNcu().moveInto(Ncu) : llvm::Error::success())
    return Err;
  auto Folder = RunFolder::claim(Options->Folder,
                                 llvm::join(llvm::map_to_vector(Options->Command, shellWord), " "));
  if (!Folder)
    return Folder.takeError();
  prepareEnvironment(Folder->get(), Options->IsDeep);
  const std::vector<std::string> Counter = *Folder && Options->ReadsCounters
                                               ? report::ncuCommand(Ncu, (*Folder)->beginCounting())
                                               : std::vector<std::string>();
  auto Command = llvm::map_to_vector(Counter, std::mem_fn(&std::string::c_str));
  llvm::append_range(Command, Options->Command);

  const auto Begin = std::chrono::steady_clock::now();
  llvm::Expected<int> Status = report::runChild(Command);
  if (!Status)
    return Status.takeError();
  const std::chrono::nanoseconds Elapsed = std::chrono::steady_clock::now() - Begin;

  // From here on nothing may replace the command's status, not even a closed standard error.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  if (*Folder) {
    if (llvm::Error Err = Counter.empty() ? llvm::Error::success() : (*Folder)->endCounting())
      tell("warning: no counters were read: " + llvm::toString(std::move(Err)));
    (*Folder)->finish(*Status, Elapsed.count());
    summarise(**Folder);
  }
  std::_Exit(report::shellStatus(*Status));
}

} // namespace ferry
