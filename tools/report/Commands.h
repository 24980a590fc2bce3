/// \file
/// `ferry run`, `ferry report` and `ferry diff`.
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
  --kernels  Read the GPU's counters with ncu, to say what limits each kernel

Examples:
  ferry run --deep -- ./app input.dat
  mpirun -n 4 ferry run --out profile -- ./app
)";

llvm::Error runReport(CommandArguments Arguments);
inline constexpr char ReportUsage[] =
    "ferry report DIR [--json] [--range NAME | --from TIME --to TIME]";
inline constexpr char ReportHelp[] =
    R"(DIR is the folder that 'ferry run' made. Its ranks and processes are merged. The page is one
file that works offline.

  --json        Print JSON in place of the summary
  --range NAME  Only the work in the program's NVTX ranges of this name
  --from TIME   Only the work after this time of the timeline, such as 1.5s or 200ms
  --to TIME     Only that before it. The page of such a part is DIR/part.html.

Examples:
  ferry report ferry-profile
  ferry report profile --json | jq .findings
  ferry report profile --range solve
)";

llvm::Error runDiff(CommandArguments Arguments);
inline constexpr char DiffUsage[] =
    "ferry diff BEFORE AFTER [--json] [--range NAME | --from TIME --to TIME]";
inline constexpr char DiffHelp[] =
    R"(Both are folders that 'ferry run' made. Lines that an edit has moved are still paired, if their
function has as many kernels, or lines that copy, as before. The options are those of 'ferry report':
--json, --range, --from and --to.

Examples:
  ferry diff ferry-profile ferry-profile-2
)";

} // namespace ferry

#endif // FERRY_TOOLS_REPORT_COMMANDS_H
