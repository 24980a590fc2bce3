/// \file
/// Runs the user's command as if nothing stood between it and its caller.
#ifndef FERRY_TOOLS_LAUNCH_CHILD_H
#define FERRY_TOOLS_LAUNCH_CHILD_H

#include "tools/launch/Arguments.h"

namespace ferry::report {

/// The statuses that shells give a command that they cannot start.
inline constexpr int NotExecutableStatus = 126, NotFoundStatus = 127;

/// Waits for the command, and returns what waitpid gives. The signals by which schedulers and users
/// stop or prod a job are passed on, and stay blocked afterwards. If this process is killed, so is
/// the command.
llvm::Expected<int> runChild(CommandArguments Command);

/// The status that a shell would give for what runChild returned.
int shellStatus(int WaitStatus);

} // namespace ferry::report

#endif // FERRY_TOOLS_LAUNCH_CHILD_H
