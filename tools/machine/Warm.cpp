/// \file
/// `ferry warm`.
#include "base/Diagnostics.h"
#include "tools/launch/Child.h"
#include "tools/machine/Commands.h"
#include "tools/machine/Machine.h"

#include "llvm/Support/Format.h"

#include <chrono>
#include <csignal>
#include <future>

namespace ferry {
namespace {

constexpr unsigned DefaultRuns = 5;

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

/// Blocks more signals in this thread. At its end the mask is as it was, whoever has changed it.
class SignalBlock {
public:
  explicit SignalBlock(const sigset_t *More) { pthread_sigmask(SIG_BLOCK, More, &Original); }
  ~SignalBlock() { pthread_sigmask(SIG_SETMASK, &Original, nullptr); }
  SignalBlock(const SignalBlock &) = delete;
  SignalBlock &operator=(const SignalBlock &) = delete;

private:
  sigset_t Original{};
};

/// The command's status, as a shell would give it.
llvm::Expected<int> runCommand(CommandArguments Command) {
  const SignalBlock Restorer(nullptr);
  llvm::Expected<int> Status = report::runChild(Command);
  if (!Status)
    return Status;
  return report::shellStatus(*Status);
}

/// Starts the GPUs that a program would see, for the rest of the process's life, and counts them.
llvm::Expected<size_t> holdGpus() {
  // The drivers' threads inherit the mask, and so leave every signal to this one.
  sigset_t All;
  sigfillset(&All);
  const SignalBlock Block(&All);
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

llvm::Error holdUntilInterrupted() {
  sigset_t Endings;
  sigemptyset(&Endings);
  for (const int Signal : {SIGINT, SIGTERM, SIGHUP})
    sigaddset(&Endings, Signal);
  const SignalBlock Block(&Endings);
  llvm::Expected<size_t> Held = holdGpus();
  if (!Held)
    return Held.takeError();
  tell("holding " + llvm::Twine(*Held) + (*Held == 1 ? " GPU" : " GPUs") +
       " open until interrupted");
  int Signal = 0;
  sigwait(&Endings, &Signal);
  return llvm::Error::success();
}

llvm::Expected<double> medianMilliseconds(CommandArguments Command, unsigned Runs) {
  std::vector<double> Times;
  while (Times.size() < Runs) {
    const auto Start = std::chrono::steady_clock::now();
    llvm::Expected<int> Status = runCommand(Command);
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

llvm::Error measure(CommandArguments Command, unsigned Runs) {
  constexpr const char *BareStart[] = {"/proc/self/exe", "warm", "--", "true"};
  if (Command.empty())
    Command = BareStart;
  // This process must not touch a driver until the cold runs are over.
  llvm::Expected<double> Cold = medianMilliseconds(Command, Runs);
  if (!Cold)
    return Cold.takeError();
  if (llvm::Error Err = holdGpus().takeError())
    return Err;
  llvm::Expected<double> Warm = medianMilliseconds(Command, Runs);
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
  if (const std::optional<unsigned> Runs = Wanted->Runs)
    return measure(Wanted->Command, *Runs);

  if (Wanted->Command.empty())
    return holdUntilInterrupted();

  // A job script should also work on a machine without a GPU.
  if (llvm::Error Err = holdGpus().takeError())
    tell("warning: " + llvm::toString(std::move(Err)));
  llvm::Expected<int> Status = runCommand(Wanted->Command);
  if (!Status)
    return Status.takeError();
  std::exit(*Status);
}

} // namespace ferry
