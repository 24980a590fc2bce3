#include "libomptarget/support/Messages.h"

#include "libomptarget/support/Silence.h"

#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <iostream>
#include <mutex>
#include <set>
#include <thread>
#include <unistd.h>

/// In a program with flang's runtime, which has buffers of its own. -1 stands for all units.
extern "C" [[gnu::weak, gnu::visibility("default")]] void _FortranAFlush(int Unit);

namespace ferry {
namespace {

constexpr int FailureStatus = 1;
constexpr unsigned FlushSeconds = 2;

std::atomic<bool> Failing = false;
std::atomic<void (*)()> LastWords = nullptr;

void printLine(const char *Severity, const llvm::Twine &Message) {
  printText((llvm::Twine("ferry: ") + Severity + ": " + Message + "\n").str());
}

/// Gives up if another thread keeps the stream locked.
void flushStandardOutput() {
  for (int Attempt = 0; Attempt < 200; ++Attempt) {
    if (ftrylockfile(stdout) == 0) {
      std::fflush(stdout);
      funlockfile(stdout);
      return;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

/// Flushing every stream waits for each one's lock, which a thread that reads may hold for ever.
[[noreturn]] void flushEverythingAndExit() {
  std::signal(SIGALRM, [](int) { _exit(FailureStatus); });
  sigset_t Alarm;
  sigemptyset(&Alarm);
  sigaddset(&Alarm, SIGALRM);
  pthread_sigmask(SIG_UNBLOCK, &Alarm, nullptr);
  alarm(FlushSeconds);

  std::cout.flush();
  if (void (*Hook)() = LastWords)
    Hook();
  std::fflush(nullptr);
  if (_FortranAFlush)
    _FortranAFlush(-1);
  _exit(FailureStatus);
}

} // namespace

// One write keeps the lines of different threads apart, and needs no lock of stdio's.
void printText(llvm::StringRef Text) {
  while (!Text.empty()) {
    const ssize_t Written = write(STDERR_FILENO, Text.data(), Text.size());
    if (Written > 0)
      Text = Text.drop_front(Written);
    else if (errno != EINTR)
      return;
  }
}

void beforeFatalExit(void (*Hook)()) { LastWords = Hook; }

void warn(const llvm::Twine &Message) {
  if (!Failing)
    printLine("warning", Message);
}

void warnOnce(const llvm::Twine &Message) {
  struct History {
    std::mutex Mutex;
    std::set<std::string> Texts;
  };
  static History &Said = *new History; // Outlives static destructors.

  sleepIfSilenced();
  const std::scoped_lock Lock(Said.Mutex);
  if (Said.Texts.insert(Message.str()).second)
    warn(Message);
}

void fatal(const llvm::Twine &Message) {
  sleepIfSilenced();
  if (Failing.exchange(true))
    while (true)
      pause();

  std::signal(SIGPIPE, SIG_IGN); // A closed standard output must not swallow the message.
  flushStandardOutput();
  printLine("error", Message);
  flushEverythingAndExit();
}

void fatal(llvm::Error Err) { fatal(llvm::toString(std::move(Err))); }

} // namespace ferry
