/// \file
/// The `ferry` command: picks a subcommand and reports its failure.
#include "tools/ferry/CacheCommand.h"
#include "tools/ferry/Commands.h"
#include "tools/machine/Commands.h"
#include "tools/report/Commands.h"
#include "tools/toolchain/Diagnostics.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Format.h"

using namespace ferry;
using llvm::StringRef;

namespace {

struct Command {
  StringRef Name;
  StringRef Usage;
  StringRef Summary;
  llvm::Error (*Run)(CommandArguments);
  StringRef Details; ///< Options and examples.
};

constexpr Command Commands[] = {
    {"env", "ferry env",
     "Print shell commands that make plain clang and clang++ offload through Ferry", runEnv,
     EnvHelp},
    {"flags", "ferry flags [OPTION]...",
     "Print the flags that make Clang compile and link for Ferry", runFlags, FlagsHelp},
    {"run", "ferry run [--out DIR] [--deep] -- COMMAND",
     "Run a command, save a profile of its offloading, and print a summary", runRun, RunHelp},
    {"report", "ferry report DIR [--json]",
     "Print a profile's summary, or JSON for scripts, and write DIR/report.html", runReport,
     ReportHelp},
    {"info", "ferry info [--json]", "List this machine's devices", runInfo, InfoHelp},
    {"inspect", "ferry inspect PROGRAM",
     "List a program's images and kernels, and say whether they can run here", runInspect,
     InspectHelp},
    {"settings", "ferry settings [WORD | --markdown]",
     "List every setting with its value and meaning", runSettings, SettingsHelp},
    {"warm", "ferry warm [--measure[=RUNS]] [-- COMMAND]",
     "Hold the GPUs open, so that timed runs skip the driver's start-up", runWarm, WarmHelp},
    {"cache", "ferry cache [show | clear]", "Show or empty the cache of compiled device code",
     runCache, CacheHelp},
};

bool asksForHelp(StringRef Argument) { return Argument == "--help" || Argument == "-h"; }

void printHelp() {
  llvm::outs() << "usage: ferry COMMAND [--help]\n       ferry --version\n\nCommands:\n";
  for (const Command &Each : Commands)
    llvm::outs() << "  " << llvm::left_justify(Each.Name, 10) << Each.Summary << '\n';
  llvm::outs() << "\nFERRY_CLANG chooses the Clang, such as clang-19; the default is the newest.\n";
}

llvm::Error run(StringRef Name, CommandArguments Arguments) {
  const auto *Found = llvm::find_if(Commands, [&](const Command &C) { return C.Name == Name; });
  if (asksForHelp(Name) || Name == "help")
    printHelp();
  else if (Name == "--version")
    llvm::outs() << "ferry " FERRY_VERSION "\n";
  else if (Found == std::end(Commands))
    return llvm::createStringError("'" + Name + "' is not a command; 'ferry --help' lists them");
  else if (!Arguments.empty() && asksForHelp(Arguments.front()))
    llvm::outs() << "usage: " << Found->Usage << "\n\n"
                 << Found->Summary << ".\n\n"
                 << Found->Details;
  else
    return Found->Run(Arguments);
  return llvm::Error::success();
}

} // namespace

int main(int Count, const char **Values) {
  if (Count < 2)
    return exitStatus(llvm::createStringError("no command was given; 'ferry --help' lists them"));
  return exitStatus(run(Values[1], CommandArguments(Values + 2, Values + Count)));
}
