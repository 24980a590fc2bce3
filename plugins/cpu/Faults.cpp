#include "plugins/cpu/Faults.h"

#include "base/Failure.h"
#include "plugins/cpu/Libomp.h"

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <pthread.h>
#include <ucontext.h>
#include <unistd.h>
#include <unwind.h>

namespace ferry::plugins::cpu {

std::atomic<uint32_t> Progress;

void announceProgress() {
  ++Progress;
  Progress.notify_all();
}

/// Entries are reused but never freed, so that a signal handler can walk them without a lock.
struct CodeRange::Entry {
  std::atomic<uintptr_t> Begin;
  std::atomic<uintptr_t> End;
  std::atomic<Health *> Device;
  Entry *Next;
};

namespace {

constexpr std::array FaultSignals = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};
constexpr size_t SignalStackBytes = size_t{128} << 10;

std::mutex Lock; ///< Guards Watches, and writes to HostActions and Ranges.
int Watches = 0;
std::array<struct sigaction, NSIG> HostActions;
std::atomic<CodeRange::Entry *> Ranges;

// Keys, because the first use of a thread_local may allocate or take the loader's lock, which a
// host thread holds when it offloads from a library's constructor.
pthread_key_t DeviceKey;
pthread_key_t SignalStackKey;

void freeSignalStack(void *Stack) {
  stack_t Off = {.ss_flags = SS_DISABLE};
  sigaltstack(&Off, nullptr);
  std::free(Stack);
}

[[gnu::constructor]] void createKeys() {
  pthread_key_create(&DeviceKey, nullptr);
  pthread_key_create(&SignalStackKey, freeSignalStack);
  pthread_atfork([] { Lock.lock(); }, [] { Lock.unlock(); }, [] { Lock.unlock(); });
}

void prepareThread() {
  if (pthread_getspecific(SignalStackKey))
    return;
  stack_t Stack = {.ss_sp = std::malloc(SignalStackBytes), .ss_size = SignalStackBytes};
  pthread_setspecific(SignalStackKey, Stack.ss_sp);
  stack_t Existing{};
  sigaltstack(nullptr, &Existing);
  if (Stack.ss_sp && (Existing.ss_flags & SS_DISABLE))
    sigaltstack(&Stack, nullptr);
  // A blocked fault kills the process, and threads inherit their creator's mask.
  sigset_t Faults;
  sigemptyset(&Faults);
  for (int Signal : FaultSignals)
    sigaddset(&Faults, Signal);
  pthread_sigmask(SIG_UNBLOCK, &Faults, nullptr);
}

/// A fault inside printf leaves the stream locked, and nobody could print again. glibc's locks are
/// recursive. Versions count the depth differently, but all keep the owner after the first 8 bytes.
void releaseStream(FILE *Stream) {
  if (ftrylockfile(Stream) != 0)
    return;
  void *const volatile &Owner = reinterpret_cast<void *const volatile *>(Stream->_lock)[1];
  const void *const Self = Owner;
  while (Owner == Self)
    funlockfile(Stream);
}

_Unwind_Reason_Code findOwnerOfFrame(_Unwind_Context *Frame, void *Owner) {
  uintptr_t Address = _Unwind_GetIP(Frame);
  for (CodeRange::Entry *Range = Ranges; Range; Range = Range->Next) {
    Health *Device = Range->Device;
    if (Device && Range->Begin <= Address && Address < Range->End) {
      *static_cast<Health **>(Owner) = Device;
      return _URC_NORMAL_STOP;
    }
  }
  return _URC_NO_REASON;
}

bool isStackOverflow(const siginfo_t &Info, const ucontext_t &Context) {
  constexpr uintptr_t Reach = uintptr_t{64} << 10;
  auto Address = reinterpret_cast<uintptr_t>(Info.si_addr);
  auto Top = static_cast<uintptr_t>(Context.uc_mcontext.gregs[REG_RSP]);
  return Address + Reach > Top && Address < Top + Reach;
}

const char *causeOf(const siginfo_t &Info, const ucontext_t &Context) {
  switch (Info.si_signo) {
  case SIGSEGV:
    if (isStackOverflow(Info, Context))
      return "a kernel had a stack overflow; raise LIBOMPTARGET_STACK_SIZE, and OMP_STACKSIZE for "
             "the threads of its teams (SIGSEGV)";
    return "a kernel accessed an illegal address; check its array bounds and that all it points "
           "to is mapped (SIGSEGV)";
  case SIGBUS:
    return "a kernel accessed an illegal address, misaligned or past the end of a file (SIGBUS)";
  case SIGFPE:
    return "a kernel had an arithmetic fault, such as an integer division by zero (SIGFPE)";
  case SIGILL:
    return "a kernel ran a trap or an illegal instruction (SIGILL)";
  case SIGTRAP:
    return "a kernel ran a trap (SIGTRAP)";
  default:
    return "a kernel aborted (SIGABRT)";
  }
}

/// Does what the signal would have done without the plugin.
void passToHost(int Signal, siginfo_t *Info, ucontext_t *Context) {
  struct sigaction Action = HostActions[Signal];
  bool WasSent = Info->si_code <= 0;
  if (Action.sa_handler == SIG_IGN && WasSent)
    return;
  if (Action.sa_handler == SIG_DFL || Action.sa_handler == SIG_IGN) {
    std::signal(Signal, SIG_DFL);
    // Other faults happen again on return, with their own details.
    if (WasSent || Signal == SIGTRAP)
      std::raise(Signal);
    return;
  }
  if (Action.sa_flags & SA_RESETHAND)
    HostActions[Signal].sa_handler = SIG_DFL;
  if (!(Action.sa_flags & SA_NODEFER))
    sigaddset(&Action.sa_mask, Signal);
  pthread_sigmask(SIG_BLOCK, &Action.sa_mask, nullptr);
  if (Action.sa_flags & SA_SIGINFO)
    Action.sa_sigaction(Signal, Info, Context);
  else
    Action.sa_handler(Signal);
}

void onFault(int Signal, siginfo_t *Info, void *RawContext) {
  auto *Context = static_cast<ucontext_t *>(RawContext);
  bool IsFromThisThread = Info->si_code > 0 || Info->si_code == SI_TKILL;
  // After a jump to a bad address the unwinder would fault too, on reading the code there.
  bool CanUnwind = reinterpret_cast<greg_t>(Info->si_addr) != Context->uc_mcontext.gregs[REG_RIP] ||
                   Signal != SIGSEGV;
  if (IsFromThisThread) {
    auto *Device = static_cast<Health *>(pthread_getspecific(DeviceKey));
    if (!Device && CanUnwind)
      Device = currentDevice();
    if (Device)
      Device->abandon(causeOf(*Info, *Context));
  }
  passToHost(Signal, Info, Context);
}

} // namespace

ferry_status Health::status() const {
  if (!isLost())
    return FERRY_OK;
  if (!WasReported.exchange(true))
    keepLibompRunning();
  return fail(FERRY_KERNEL_FAULT, "%s", Cause);
}

bool Health::record(const char *Why) {
  if (Stage Expected = Healthy; !State.compare_exchange_strong(Expected, Recording))
    return false;
  std::memcpy(Cause, Why, strnlen(Why, sizeof(Cause) - 1));
  State = Lost;
  announceProgress();
  return true;
}

void Health::follow(const Health &Other) { record(Other.Cause); }

void Health::abandon(const char *Why) {
  releaseStream(stdout);
  releaseStream(stderr);
  if (!record(Why))
    for (;;)
      pause();
  // This thread may hold a lock, such as malloc's, without which the program cannot end.
  for (unsigned Left = GraceSeconds; Left != 0;)
    Left = sleep(Left);
  if (!WasReported)
    for (const char *Part : std::array<const char *, 3>{"ferry: ", Cause, "\n"})
      if (write(STDERR_FILENO, Part, std::strlen(Part)) < 0)
        break;
  _exit(EXIT_FAILURE);
}

FaultWatch::FaultWatch() {
  std::lock_guard Guard(Lock);
  if (Watches++ != 0)
    return;
  struct sigaction Action = {};
  Action.sa_sigaction = onFault;
  Action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART;
  for (int Signal : FaultSignals) {
    struct sigaction Host = {};
    sigaction(Signal, nullptr, &Host);
    // The program may have saved this handler during an earlier watch, and put it back since.
    if (Host.sa_sigaction != onFault)
      HostActions[Signal] = Host;
    sigaction(Signal, &Action, nullptr);
  }
}

FaultWatch::~FaultWatch() {
  std::lock_guard Guard(Lock);
  if (--Watches != 0)
    return;
  for (int Signal : FaultSignals) {
    struct sigaction Current = {};
    sigaction(Signal, nullptr, &Current);
    if (Current.sa_sigaction == onFault)
      sigaction(Signal, &HostActions[Signal], nullptr);
  }
}

KernelScope::KernelScope(Health *Device)
    : Outer(static_cast<Health *>(pthread_getspecific(DeviceKey))) {
  prepareThread();
  pthread_setspecific(DeviceKey, Device);
}

KernelScope::~KernelScope() { pthread_setspecific(DeviceKey, Outer); }

Health *currentDevice() {
  auto *Device = static_cast<Health *>(pthread_getspecific(DeviceKey));
  if (!Device)
    _Unwind_Backtrace(findOwnerOfFrame, static_cast<void *>(&Device));
  return Device;
}

CodeRange::CodeRange(uintptr_t Begin, uintptr_t End, Health &Device) {
  std::lock_guard Guard(Lock);
  for (Slot = Ranges; Slot && Slot->Device;)
    Slot = Slot->Next;
  if (!Slot)
    Ranges = Slot = new Entry{.Next = Ranges};
  Slot->Begin = Begin;
  Slot->End = End;
  Slot->Device = &Device;
}

CodeRange::~CodeRange() { Slot->Device = nullptr; }

} // namespace ferry::plugins::cpu
