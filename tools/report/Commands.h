/// \file
/// `ferry run` and `ferry report`.
#ifndef FERRY_TOOLS_REPORT_COMMANDS_H
#define FERRY_TOOLS_REPORT_COMMANDS_H

#include "tools/ferry/Commands.h"

namespace ferry {

/// Returns only if the command was not started. Otherwise ends the process with its status.
llvm::Error runRun(CommandArguments Arguments);
llvm::Error runReport(CommandArguments Arguments);

} // namespace ferry

#endif // FERRY_TOOLS_REPORT_COMMANDS_H
