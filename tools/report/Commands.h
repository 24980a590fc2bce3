/// \file
/// `ferry run` and `ferry report`.
#ifndef FERRY_TOOLS_REPORT_COMMANDS_H
#define FERRY_TOOLS_REPORT_COMMANDS_H

#include "tools/launch/Arguments.h"

namespace ferry {

/// Returns only if the command was not started. Otherwise ends the process with its status.
llvm::Error runRun(CommandArguments Arguments);
inline constexpr char RunHelp[] =
    R"(Each process that uses a device saves its own part, and the command's exit status is passed on. A
program that was linked against LLVM's libomptarget runs on Ferry instead.

  --out DIR  The folder to make; by default ferry-profile, ferry-profile-2 and so on.
             An earlier profile is never overwritten.
  --deep     Hash every copy, to find data that moves unchanged

Examples:
  ferry run --deep -- ./app input.dat
  mpirun -n 4 ferry run --out profile -- ./app
)";

llvm::Error runReport(CommandArguments Arguments);
inline constexpr char ReportHelp[] =
    R"(DIR is the folder that 'ferry run' made. Its ranks and processes are merged. The page is one
file that works offline.

  --json  Print JSON in place of the summary

Examples:
  ferry report ferry-profile
  ferry report profile --json | jq .findings
)";

} // namespace ferry

#endif // FERRY_TOOLS_REPORT_COMMANDS_H
