/// \file
/// The `ferry` command: picks a subcommand and reports its failure.
#include "base/Diagnostics.h"
#include "tools/ferry/BuildCommands.h"
#include "tools/ferry/CacheCommand.h"
#include "tools/machine/Commands.h"
#include "tools/report/Commands.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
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
    {"run", "ferry run [--out DIR] [--deep] [--kernels] -- COMMAND",
     "Run a command, save a profile of its offloading, and print a summary", runRun, RunHelp},
    {"report", ReportUsage,
     "Print a profile's summary, or JSON for scripts, and write DIR/report.html", runReport,
     ReportHelp},
    {"diff", DiffUsage, "Compare two profiles by source line", runDiff, DiffHelp},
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

bool isHelpOption(StringRef Argument) { return Argument == "--help" || Argument == "-h"; }

void printHelp() {
  llvm::outs() << "usage: ferry COMMAND [--help]\n       ferry --version\n\nCommands:\n";
  for (const Command &Each : Commands)
    llvm::outs() << "  " << llvm::left_justify(Each.Name, 10) << Each.Summary << '\n';
  llvm::outs() << "\nFERRY_CLANG chooses the Clang, such as clang-19; the default is the newest.\n";
}

void printHelp(const Command &About) {
  llvm::outs() << "usage: " << About.Usage << "\n\n" << About.Summary << ".\n\n" << About.Details;
}

/// Only among the first options: after `ferry run ./app`, --help is the program's.
bool asksForHelp(CommandArguments Arguments) {
  return llvm::any_of(
      Arguments.take_while([](StringRef Word) { return Word.starts_with("-") && Word != "--"; }),
      isHelpOption);
}

llvm::Error badCommand(const llvm::Twine &Problem) {
  auto Names = llvm::map_range(Commands, [](const Command &Each) { return Each.Name; });
  return llvm::createStringError(Problem + "; choose from " + llvm::join(Names, ", ") +
                                 ", or see 'ferry --help'");
}

llvm::Error runCommand(StringRef Name, CommandArguments Arguments) {
  const auto *Found = llvm::find_if(Commands, [&](const Command &C) { return C.Name == Name; });
  if (Found == std::end(Commands))
    return badCommand("'" + Name + "' is not a command");
  if (!asksForHelp(Arguments))
    return Found->Run(Arguments);
  printHelp(*Found);
  return llvm::Error::success();
}

llvm::Error run(CommandArguments Arguments) {
  if (Arguments.empty())
    return badCommand("no command was given");
  StringRef Name = Arguments.consume_front();
  if (Name == "--version" || Name == "version")
    llvm::outs() << "ferry " FERRY_VERSION "\n";
  else if (!isHelpOption(Name) && Name != "help")
    return runCommand(Name, Arguments);
  else if (Arguments.empty() || Arguments.front()[0] == '-')
    printHelp();
  else
    return runCommand(Arguments.front(), {"--help"});
  return llvm::Error::success();
}

/// LLVM would report a failure itself at exit, in its own name.
llvm::Error finishOutput() {
  llvm::outs().flush();
  std::error_code Failure = llvm::outs().error();
  llvm::outs().clear_error();
  if (Failure)
    return llvm::createStringError("cannot write to standard output: " + Failure.message());
  return llvm::Error::success();
}

} // namespace

int main(int Count, const char **Values) {
  int Status = exitStatus(run(CommandArguments(Values + 1, Values + Count)));
  return std::max(Status, exitStatus(finishOutput()));
}
