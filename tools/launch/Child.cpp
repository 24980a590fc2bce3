#include "tools/launch/Child.h"

#include "base/Diagnostics.h"
#include "libomptarget/support/Error.h"

#include <csignal>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vector>

namespace ferry::report {
namespace {

[[noreturn]] void execute(CommandArguments Command) {
  std::vector<const char *> Words(Command.begin(), Command.end());
  Words.push_back(nullptr);
  execvp(Words.front(), const_cast<char *const *>(Words.data()));
  const std::error_code Cause = llvm::errnoAsErrorCode();
  tell(llvm::Twine("error: cannot run '") + Words.front() + "': " + Cause.message());
  _exit(Cause == std::errc::no_such_file_or_directory ? NotFoundStatus : NotExecutableStatus);
}

int waitFor(pid_t Child, const sigset_t &Watched) {
  int Status = 0;
  while (waitpid(Child, &Status, WNOHANG) == 0) {
    siginfo_t Info{};
    const int Signal = sigwaitinfo(&Watched, &Info);
    // The terminal's signals have reached the command already.
    if (Signal > 0 && Signal != SIGCHLD && Info.si_code != SI_KERNEL && Info.si_pid != Child)
      kill(Child, Signal);
  }
  return Status;
}

} // namespace

llvm::Expected<int> runChild(CommandArguments Command) {
  sigset_t Watched, Inherited;
  sigemptyset(&Watched);
  for (const int Signal : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM})
    sigaddset(&Watched, Signal);
  sigprocmask(SIG_BLOCK, &Watched, &Inherited);
  const auto InheritedAction = std::signal(SIGCHLD, SIG_DFL); // If ignored, no status is kept.

  const pid_t Child = fork();
  if (Child < 0)
    return makeError("cannot start a process: " + llvm::errnoAsErrorCode().message());
  if (Child > 0)
    return waitFor(Child, Watched);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::signal(SIGCHLD, InheritedAction);
  sigprocmask(SIG_SETMASK, &Inherited, nullptr);
  execute(Command);
}

int shellStatus(int WaitStatus) {
  constexpr int SignalStatusBase = 128;
  return WIFSIGNALED(WaitStatus) ? SignalStatusBase + WTERMSIG(WaitStatus)
                                 : WEXITSTATUS(WaitStatus);
}

} // namespace ferry::report
