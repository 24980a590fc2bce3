/// \file
/// `ferry warm`.
#include "tools/machine/Commands.h"
#include "tools/machine/Machine.h"
#include "tools/toolchain/Diagnostics.h"

#include "llvm/Support/Format.h"

#include <chrono>
#include <csignal>
#include <future>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace ferry {
namespace {

constexpr unsigned DefaultRuns = 5;
constexpr int SignalStatusBase = 128;

struct Request {
  std::optional<unsigned> Runs; ///< Set for a measurement.
  CommandArguments Command;
};

llvm::Expected<Request> parseRequest(CommandArguments Arguments) {
  Request Wanted;
  while (!Arguments.empty() && Arguments.front()[0] == '-') {
    llvm::StringRef Option = Arguments.consume_front();
    unsigned Runs = DefaultRuns;
    if (Option == "--")
      break;
    if (Option.consume_front("--measure=")) {
      if (Option.getAsInteger(10, Runs) || Runs == 0)
        return makeError("--measure takes a number of runs from 1, not '" + Option + "'");
    } else if (Option != "--measure") {
      return unexpectedArgument("warm", Option);
    }
    Wanted.Runs = Runs;
  }
  Wanted.Command = Arguments;
  return Wanted;
}

/// Takes the signals that end a wait out of the hands of their default actions. It must be made
/// before a driver starts threads, which inherit the mask.
class Waiter {
public:
  Waiter() {
    sigemptyset(&Awaited);
    for (const int Signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGCHLD})
      sigaddset(&Awaited, Signal);
    std::signal(SIGCHLD, SIG_DFL); // Were it ignored, no child would leave a status.
    pthread_sigmask(SIG_BLOCK, &Awaited, &Original);
  }

  void awaitInterruption() const {
    while (nextSignal().si_signo == SIGCHLD)
      ;
  }

  /// The command's status, as a shell would give it.
  llvm::Expected<int> run(CommandArguments Command) const {
    llvm::Expected<pid_t> Child = spawn(Command);
    if (!Child)
      return Child.takeError();
    int Status = 0;
    while (waitpid(*Child, &Status, WNOHANG) == 0)
      // What the terminal sends has reached the child too.
      if (const siginfo_t Got = nextSignal(); Got.si_signo != SIGCHLD && Got.si_code != SI_KERNEL)
        kill(*Child, Got.si_signo);
    return WIFSIGNALED(Status) ? SignalStatusBase + WTERMSIG(Status) : WEXITSTATUS(Status);
  }

private:
  siginfo_t nextSignal() const {
    siginfo_t Got{};
    while (sigwaitinfo(&Awaited, &Got) < 0)
      ;
    return Got;
  }

  llvm::Expected<pid_t> spawn(CommandArguments Command) const {
    std::vector<const char *> Words = Command.vec();
    Words.push_back(nullptr);
    posix_spawnattr_t Attributes;
    posix_spawnattr_init(&Attributes);
    posix_spawnattr_setsigmask(&Attributes, &Original);
    posix_spawnattr_setflags(&Attributes, POSIX_SPAWN_SETSIGMASK);
    pid_t Child = 0;
    const int Failure = posix_spawnp(&Child, Words.front(), nullptr, &Attributes,
                                     const_cast<char **>(Words.data()), environ);
    posix_spawnattr_destroy(&Attributes);
    if (Failure != 0)
      return makeError(llvm::Twine("cannot run '") + Words.front() + "': " + strerror(Failure));
    return Child;
  }

  sigset_t Awaited{}, Original{};
};

/// Starts the GPUs that a program would see, for the rest of the process's life, and counts them.
llvm::Expected<size_t> holdGpus() {
  const Machine Here = Machine::survey();
  std::vector<std::future<std::string>> Failures;
  for (const DeviceOffer &Gpu : Here.Devices)
    if (Gpu.Info.Kind == FERRY_DEVICE_GPU)
      Failures.push_back(std::async(std::launch::async, [&Gpu] {
        ferry_device *Handle = nullptr;
        return llvm::toString(Gpu.Driver.check(Gpu.Driver->openDevice(Gpu.Index, &Handle)));
      }));
  size_t Held = 0;
  for (std::future<std::string> &Failure : Failures)
    if (const std::string Why = Failure.get(); Why.empty())
      ++Held;
    else
      tell("warning: " + Why);
  if (Held == 0)
    return makeError("there is no GPU to hold open; 'ferry info' says why");
  return Held;
}

llvm::Expected<double> medianMilliseconds(const Waiter &Signals, CommandArguments Command,
                                          unsigned Runs) {
  std::vector<double> Times;
  while (Times.size() < Runs) {
    const auto Start = std::chrono::steady_clock::now();
    llvm::Expected<int> Status = Signals.run(Command);
    const std::chrono::duration<double, std::milli> Time = std::chrono::steady_clock::now() - Start;
    if (!Status)
      return Status.takeError();
    if (*Status != 0)
      return makeError("the command ended with status " + llvm::Twine(*Status) +
                       ", so its time means nothing");
    Times.push_back(Time.count());
  }
  llvm::sort(Times);
  return (Times[(Runs - 1) / 2] + Times[Runs / 2]) / 2;
}

llvm::Error measure(const Waiter &Signals, CommandArguments Command, unsigned Runs) {
  constexpr const char *BareStart[] = {"/proc/self/exe", "warm", "--", "true"};
  if (Command.empty())
    Command = BareStart;
  // This process must not touch a driver until the cold runs are over.
  llvm::Expected<double> Cold = medianMilliseconds(Signals, Command, Runs);
  if (!Cold)
    return Cold.takeError();
  if (llvm::Error Err = holdGpus().takeError())
    return Err;
  llvm::Expected<double> Warm = medianMilliseconds(Signals, Command, Runs);
  if (!Warm)
    return Warm.takeError();
  llvm::outs() << llvm::format("cold %.1f ms, warm %.1f ms, saved %.1f ms (medians of %u runs)\n",
                               *Cold, *Warm, *Cold - *Warm, Runs);
  return llvm::Error::success();
}

} // namespace

llvm::Error runWarm(CommandArguments Arguments) {
  llvm::Expected<Request> Wanted = parseRequest(Arguments);
  if (!Wanted)
    return Wanted.takeError();
  const Waiter Signals;
  if (const std::optional<unsigned> Runs = Wanted->Runs)
    return measure(Signals, Wanted->Command, *Runs);

  llvm::Expected<size_t> Held = holdGpus();
  if (Wanted->Command.empty()) {
    if (!Held)
      return Held.takeError();
    tell("holding " + llvm::Twine(*Held) + (*Held == 1 ? " GPU" : " GPUs") +
         " open until interrupted");
    Signals.awaitInterruption();
    return llvm::Error::success();
  }
  // A job script should also work on a machine without a GPU.
  if (!Held)
    tell("warning: " + llvm::toString(Held.takeError()));
  llvm::Expected<int> Status = Signals.run(Wanted->Command);
  if (!Status)
    return Status.takeError();
  std::exit(*Status);
}

} // namespace ferry
