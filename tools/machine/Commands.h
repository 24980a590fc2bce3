/// \file
/// The commands of `ferry` that tell what this machine has and how Ferry would use it.
#ifndef FERRY_TOOLS_MACHINE_COMMANDS_H
#define FERRY_TOOLS_MACHINE_COMMANDS_H

#include "tools/launch/Arguments.h"

namespace ferry {

llvm::Error runInfo(CommandArguments Arguments);
inline constexpr char InfoHelp[] =
    R"(Devices have the numbers that a program would see in this environment, if it had an image for
each. For a plugin with no device, it says why. No device is started.

  --json  Print the same for scripts

Examples:
  ferry info
  CUDA_VISIBLE_DEVICES=2,3 FERRY_CPU_DEVICES=1 ferry info --json
)";

llvm::Error runInspect(CommandArguments Arguments);
inline constexpr char InspectHelp[] =
    R"(PROGRAM is an executable or a shared library. It is read, not run, and no device is started.

Examples:
  ferry inspect ./app
  LIBOMPTARGET_PLUGIN=cpu ferry inspect libsolver.so
)";

llvm::Error runSettings(CommandArguments Arguments);
inline constexpr char SettingsHelp[] =
    R"(With WORD, it lists only the settings whose names hold it. Bad values and misspelt names get the
warnings that a program would give.

  --markdown  Print the tables of the manual

Examples:
  ferry settings
  ACC_NOTIFY=3 ferry settings acc
)";

/// With a command, it ends the process with that command's status.
llvm::Error runWarm(CommandArguments Arguments);
inline constexpr char WarmHelp[] =
    R"(A driver that no process uses shuts its GPUs down, and the next program waits while they start.
With COMMAND, the GPUs are held until it ends, and its exit status is passed on; without, until
ferry is interrupted. Do not use it on GPUs in exclusive mode, which admit only one process.

  --measure[=RUNS]  Time COMMAND, or a bare start of the GPUs, before and while holding them.
                    Each figure is the median of RUNS runs (5).

Examples:
  ferry warm -- ./benchmark.sh
  ferry warm &
  ferry warm --measure -- ./app
)";

} // namespace ferry

#endif // FERRY_TOOLS_MACHINE_COMMANDS_H
