#include "libomptarget/device/Process.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <sched.h>
#include <unistd.h>

namespace ferry {
namespace {

/// Room for 8192 CPUs, the most that Linux supports.
using CpuMask = std::array<cpu_set_t, 8>;

CpuMask mainThreadCpus() {
  CpuMask Mask{};
  sched_getaffinity(getpid(), sizeof(Mask), Mask.data());
  return Mask;
}

const CpuMask &cpusAtLoad() {
  static const CpuMask Mask = mainThreadCpus();
  return Mask;
}

[[gnu::constructor]] void rememberCpusAtLoad() { cpusAtLoad(); }

/// Linux keeps no mask for a process, so the main thread's stands for it, until libomp narrows that
/// to one place.
CpuMask processCpus() {
  static constexpr std::array Binders = {"OMP_PROC_BIND", "OMP_PLACES", "KMP_AFFINITY",
                                         "GOMP_CPU_AFFINITY"};
  const bool OpenMPBinds =
      std::ranges::any_of(Binders, [](const char *Name) { return std::getenv(Name) != nullptr; });
  return OpenMPBinds ? cpusAtLoad() : mainThreadCpus();
}

sigset_t asynchronousSignals() {
  sigset_t Signals;
  sigfillset(&Signals);
  for (const int Fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL})
    sigdelset(&Signals, Fault);
  return Signals;
}

constinit std::mutex Gate;
constinit std::atomic<uint64_t> ForksBegun = 0;
constinit std::atomic<uint64_t> ForkDepth = 0;

void beforeFork() {
  Gate.lock();
  ++ForksBegun;
}

void afterForkInParent() { Gate.unlock(); }

void afterForkInChild() {
  ++ForkDepth;
  Gate.unlock();
}

} // namespace

unsigned processCpuCount() {
  const CpuMask Mask = processCpus();
  return std::max(1, CPU_COUNT_S(sizeof(Mask), Mask.data()));
}

std::optional<pthread_t> startBackgroundThread(const char *Name, void *(*Body)(void *),
                                               void *Argument, size_t StackBytes) {
  const CpuMask Cpus = processCpus();
  const sigset_t Blocked = asynchronousSignals();
  sigset_t Previous;
  pthread_t Thread;
  pthread_attr_t Attributes;
  size_t Usual = 0;
  pthread_attr_init(&Attributes);
  pthread_attr_getstacksize(&Attributes, &Usual);
  pthread_attr_setstacksize(&Attributes, std::max(Usual, StackBytes));
  pthread_sigmask(SIG_SETMASK, &Blocked, &Previous);
  const int Failure = pthread_create(&Thread, &Attributes, Body, Argument);
  pthread_sigmask(SIG_SETMASK, &Previous, nullptr);
  pthread_attr_destroy(&Attributes);
  if (Failure != 0)
    return std::nullopt;

  pthread_setaffinity_np(Thread, sizeof(Cpus), Cpus.data());
  pthread_setname_np(Thread, Name);
  return Thread;
}

ForkTracker::ForkTracker() : Depth(ForkDepth), ForksSeen(ForksBegun) {
  static std::once_flag Registered;
  std::call_once(Registered, pthread_atfork, beforeFork, afterForkInParent, afterForkInChild);
}

bool ForkTracker::inChild() const { return Depth != ForkDepth; }

bool ForkTracker::hasForked() const { return ForksSeen != ForksBegun; }

std::unique_lock<std::mutex> ForkTracker::holdForks() { return std::unique_lock(Gate); }

} // namespace ferry
