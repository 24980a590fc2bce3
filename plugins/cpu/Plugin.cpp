/// \file
/// The plugin table for the CPU device.
///
/// Other threads of a faulted kernel may still be running, so nothing that belongs to a lost
/// device is ever freed.
#include "ferry/plugin.h"
#include "base/Failure.h"
#include "base/Sized.h"
#include "plugins/cpu/Module.h"
#include "plugins/cpu/Timer.h"
#include "plugins/cpu/Worker.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <sched.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <unistd.h>
#include <utility>

using namespace ferry;
using namespace ferry::plugins::cpu;

/// How many forks lie between this process and the one that loaded the plugin.
static unsigned ForkDepth = 0;

[[gnu::constructor]] static void countForks() {
  pthread_atfork(nullptr, nullptr, [] { ++ForkDepth; });
}

struct ferry_device {
  Health State;
  size_t StackBytes = 0;
};

struct ferry_queue {
public:
  explicit ferry_queue(ferry_device &Device) : Device(Device) {}

  /// A forked child has its parent's worker without the thread, and can neither use nor end it.
  Worker &worker() {
    if (WorkerForkDepth != ForkDepth)
      std::ignore = Current.release();
    WorkerForkDepth = ForkDepth;
    if (!Current)
      Current = std::make_unique<Worker>(Device.State, Device.StackBytes);
    return *Current;
  }

  ferry_device &Device;
  std::shared_ptr<Interval> NextInterval; ///< Where the next operation's times go, if anywhere.

private:
  std::unique_ptr<Worker> Current;
  unsigned WorkerForkDepth = ForkDepth;
};

struct ferry_event {
public:
  Milestone get() const {
    std::lock_guard Guard(Lock);
    return PointForkDepth == ForkDepth ? Point : Milestone{};
  }
  void set(Milestone Latest) {
    std::lock_guard Guard(Lock);
    Point = std::move(Latest);
    PointForkDepth = ForkDepth;
  }

private:
  mutable std::mutex Lock;
  Milestone Point;
  unsigned PointForkDepth = 0;
};

namespace {

constexpr size_t Alignment = 256;
constexpr size_t LeastStackBytes = size_t{64} << 20;
constexpr uint32_t MaxTeamSize = 1024;

uint64_t memoryBytes() {
  static const uint64_t Bytes = [] {
    struct sysinfo Machine = {};
    sysinfo(&Machine);
    return (Machine.totalram + Machine.totalswap) * Machine.mem_unit;
  }();
  return Bytes;
}

ferry_status freeMemory(ferry_device * /*Device*/, size_t *Bytes) {
  *Bytes = sysconf(_SC_AVPHYS_PAGES) * sysconf(_SC_PAGESIZE);
  return FERRY_OK;
}

uint32_t processorCount() {
  cpu_set_t Allowed;
  return sched_getaffinity(0, sizeof(Allowed), &Allowed) == 0 ? CPU_COUNT(&Allowed) : get_nprocs();
}

/// A region that runs on the host's main stack must run on the device's too.
size_t defaultStackBytes() {
  rlimit Limit{};
  getrlimit(RLIMIT_STACK, &Limit);
  return std::max<size_t>(std::min<size_t>(Limit.rlim_cur, size_t{1} << 30), LeastStackBytes);
}

// Devices

ferry_status discover(int32_t *Count) {
  *Count = INT32_MAX;
  return FERRY_OK;
}

ferry_status describe(int32_t /*Index*/, ferry_device_info *Info) {
  fillSized(Info, {.Kind = FERRY_DEVICE_CPU,
                   .Name = "CPU",
                   .Architecture = "x86_64",
                   .MemoryBytes = memoryBytes(),
                   .Multiprocessors = processorCount(),
                   .WarpSize = 1,
                   .MaxThreadsPerTeam = MaxTeamSize,
                   .MaxTeams = INT32_MAX,
                   .CoresPerMultiprocessor = 1,
                   .Vendor = "unknown",
                   .DriverVersion = "",
                   .CompileFlags = "-fopenmp-targets=x86_64-pc-linux-gnu"});
  return FERRY_OK;
}

ferry_status identify(int32_t Index, char *Name, size_t Size) {
  std::snprintf(Name, Size, "CPU-%d", Index);
  return FERRY_OK;
}

int sharesHostMemory(int32_t /*Index*/) { return 1; }

ferry_status rateImage(int32_t /*Index*/, const void *Image, size_t Size, int32_t *Rank) {
  *Rank = 1;
  return ferry_module::check(Image, Size);
}

ferry_status openDevice(int32_t /*Index*/, ferry_device **Device) {
  *Device = new ferry_device{.StackBytes = defaultStackBytes()};
  return FERRY_OK;
}

ferry_status closeDevice(ferry_device *Device) {
  if (!Device->State.isLost())
    delete Device;
  return FERRY_OK;
}

ferry_status setStackSize(ferry_device *Device, size_t Bytes) {
  if (Bytes > memoryBytes())
    return fail(FERRY_OUT_OF_MEMORY,
                "a stack of %zu bytes exceeds the machine's memory; lower LIBOMPTARGET_STACK_SIZE",
                Bytes);
  Device->StackBytes = std::max(Bytes, defaultStackBytes());
  return FERRY_OK;
}

// Images

ferry_status loadImage(ferry_device *Device, const void *Image, size_t Size, ferry_module **Out) {
  auto Module = std::make_unique<ferry_module>(Device->State);
  if (ferry_status Status = Module->load(Image, Size))
    return Status;
  *Out = Module.release();
  return FERRY_OK;
}

ferry_status unloadImage(ferry_module *Module) {
  if (!Module->isLost())
    delete Module;
  return FERRY_OK;
}

ferry_status findGlobal(ferry_module *Module, const char *Name, void **Address, size_t *Size) {
  return Module->findGlobal(Name, Address, Size);
}

ferry_status findKernel(ferry_module *Module, const char *Name, ferry_kernel **Kernel) {
  return Module->findKernel(Name, Kernel);
}

ferry_status maxThreads(ferry_kernel * /*Kernel*/, uint32_t *Threads) {
  *Threads = MaxTeamSize;
  return FERRY_OK;
}

ferry_status residentTeams(ferry_kernel * /*Kernel*/, uint32_t Threads, uint32_t /*SharedBytes*/,
                           uint32_t *Teams) {
  *Teams = std::max(processorCount() / std::max(Threads, 1U), 1U);
  return FERRY_OK;
}

// Memory

ferry_status allocate(ferry_device * /*Device*/, ferry_memory_kind /*Kind*/, size_t Size,
                      void **Address) {
  // Linux may promise more than it has, and kill the process when the pages are touched.
  if (Size > memoryBytes() || posix_memalign(Address, Alignment, std::max<size_t>(Size, 1)) != 0)
    return fail(FERRY_OUT_OF_MEMORY, "out of memory: the machine cannot allocate %zu bytes", Size);
  return FERRY_OK;
}

ferry_status release(ferry_device *Device, ferry_memory_kind /*Kind*/, void *Address) {
  if (!Device->State.isLost())
    std::free(Address);
  return FERRY_OK;
}

ferry_status pin(ferry_device * /*Device*/, void * /*Address*/, size_t /*Size*/) {
  return fail(FERRY_UNSUPPORTED, "the CPU device gains nothing from pinned memory");
}

ferry_status unpin(ferry_device *Device, void *Address) { return pin(Device, Address, 0); }

int isPinned(ferry_device * /*Device*/, const void * /*Address*/, size_t /*Size*/) { return 0; }

int reachPeer(ferry_device * /*Device*/, ferry_device * /*Peer*/) { return 1; }

// Queues

ferry_status createQueue(ferry_device *Device, ferry_queue **Queue) {
  *Queue = new ferry_queue(*Device);
  return FERRY_OK;
}

ferry_status destroyQueue(ferry_queue *Queue) {
  Queue->worker().end().await();
  if (!Queue->Device.State.isLost())
    delete Queue;
  return FERRY_OK;
}

/// Step, made to note its times if a timer is due.
template <typename Function> auto timed(ferry_queue *Queue, Function Step) {
  return [Times = std::exchange(Queue->NextInterval, nullptr), Step = std::move(Step)]() mutable {
    if (Times)
      Times->measure(Step);
    else
      Step();
  };
}

/// Runs Work at once if nothing is ahead of it, which saves waking the worker.
template <typename Function> ferry_status runInOrder(ferry_queue *Queue, Function Work) {
  auto Step = timed(Queue, Work);
  if (ferry_status Status = Queue->Device.State.status())
    return Status;
  if (!Queue->worker().isIdle())
    return Queue->worker().push(Step);
  Step();
  return FERRY_OK;
}

ferry_status copy(ferry_queue *Queue, ferry_direction /*Direction*/, void *Destination,
                  const void *Source, size_t Size) {
  return runInOrder(Queue, [=] {
    if (Size != 0)
      std::memmove(Destination, Source, Size);
  });
}

ferry_status fill(ferry_queue *Queue, void *Destination, uint8_t Byte, size_t Size) {
  return runInOrder(Queue, [=] {
    if (Size != 0)
      std::memset(Destination, Byte, Size);
  });
}

ferry_status launch(ferry_queue *Queue, ferry_kernel *Kernel, const ferry_launch *Launch) {
  Health &Device = Queue->Device.State;
  if (ferry_status Status = Device.status())
    return Status;
  std::vector<uint64_t> Words(Launch->ArgumentCount);
  for (uint32_t Index = 0; Index < Launch->ArgumentCount; ++Index) {
    uint32_t Size = Launch->ArgumentSizes[Index];
    if (Size > sizeof(uint64_t))
      return fail(FERRY_UNSUPPORTED, "argument %u has %u bytes, but a CPU kernel's have at most 8",
                  Index, Size);
    std::memcpy(&Words[Index], Launch->Arguments[Index], Size);
  }
  return Queue->worker().push(timed(
      Queue, [&Device, Kernel, Number = Launch->DeviceNumber, Words = std::move(Words)]() mutable {
        Kernel->Module->setDeviceNumber(Number);
        {
          FaultWatch Watch;
          KernelScope Scope(&Device);
          callWithWords(Kernel->Entry, Words);
        }
        // Kernels share the host's stream, so their output is already in order.
        std::fflush(stdout);
      }));
}

ferry_status waitFor(const Milestone &Point) {
  Point.await();
  return Point.poll();
}

ferry_status waitQueue(ferry_queue *Queue) { return waitFor(Queue->worker().end()); }

ferry_status pollQueue(ferry_queue *Queue) { return Queue->worker().end().poll(); }

// Events

ferry_status createEvent(ferry_device * /*Device*/, ferry_event **Event) {
  *Event = new ferry_event;
  return FERRY_OK;
}

ferry_status destroyEvent(ferry_event *Event) {
  delete Event;
  return FERRY_OK;
}

ferry_status recordEvent(ferry_queue *Queue, ferry_event *Event) {
  Event->set(Queue->worker().end());
  return FERRY_OK;
}

ferry_status queueAfter(ferry_queue *Queue, ferry_event *Event) {
  Milestone Point = Event->get();
  if (ferry_status Status = Point.poll(); Status != FERRY_PENDING)
    return Status;
  return Queue->worker().push([Point, &Device = Queue->Device.State] {
    Point.await();
    if (Point.Device->isLost())
      Device.follow(*Point.Device);
  });
}

ferry_status waitEvent(ferry_event *Event) { return waitFor(Event->get()); }

// Timers

ferry_status createTimer(ferry_device *Device, ferry_timer **Timer) {
  *Timer = new ferry_timer{Device->State};
  return FERRY_OK;
}

ferry_status destroyTimer(ferry_timer *Timer) {
  delete Timer;
  return FERRY_OK;
}

ferry_status timeNext(ferry_queue *Queue, ferry_timer *Timer) {
  Timer->Times->End = 0;
  Queue->NextInterval = Timer->Times;
  return FERRY_OK;
}

ferry_status readTimer(ferry_timer *Timer, uint64_t *Begin, uint64_t *End) {
  *End = Timer->Times->End;
  if (*End == 0)
    return Timer->Device.isLost() ? Timer->Device.status() : FERRY_PENDING;
  *Begin = Timer->Times->Begin;
  return FERRY_OK;
}

} // namespace

const ferry_plugin *ferry_get_plugin() {
  static constexpr ferry_plugin Table = {
      .Size = sizeof(ferry_plugin),
      .Version = FERRY_PLUGIN_VERSION,
      .Name = "CPU",
      .lastError = lastError,
      .discover = discover,
      .describe = describe,
      .rateImage = rateImage,
      .openDevice = openDevice,
      .closeDevice = closeDevice,
      .loadImage = loadImage,
      .unloadImage = unloadImage,
      .findGlobal = findGlobal,
      .findKernel = findKernel,
      .maxThreads = maxThreads,
      .residentTeams = residentTeams,
      .allocate = allocate,
      .release = release,
      .pin = pin,
      .unpin = unpin,
      .createQueue = createQueue,
      .destroyQueue = destroyQueue,
      .copy = copy,
      .fill = fill,
      .launch = launch,
      .wait = waitQueue,
      .poll = pollQueue,
      .createEvent = createEvent,
      .destroyEvent = destroyEvent,
      .recordEvent = recordEvent,
      .queueAfter = queueAfter,
      .waitEvent = waitEvent,
      .setStackSize = setStackSize,
      .isPinned = isPinned,
      .identify = identify,
      .sharesHostMemory = sharesHostMemory,
      .reachPeer = reachPeer,
      .createTimer = createTimer,
      .destroyTimer = destroyTimer,
      .timeNext = timeNext,
      .readTimer = readTimer,
      .freeMemory = freeMemory,
  };
  return &Table;
}
