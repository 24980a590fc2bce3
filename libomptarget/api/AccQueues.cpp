/// \file
/// OpenACC's queues. Each is a lane, until the program has its stream: the program's own work on
/// that must come between Ferry's, which from then on is done before its call returns.
#include "abi/OpenAccAbi.h"
#include "libomptarget/api/Acc.h"
#include "libomptarget/device/ForeignQueue.h"
#include "libomptarget/process/Workers.h"
#include "libomptarget/runtime/DeviceChoice.h"
#include "libomptarget/runtime/ProcessExit.h"
#include "libomptarget/support/Activity.h"

#include <map>

using namespace ferry;
using namespace ferry::acc;

extern "C" {
[[gnu::visibility("default")]] int __ferry_acc_must_prepare = 0;
}

namespace {

static_assert(abi::AccDefaultQueue == acc_async_noval && abi::AccNoQueue == acc_async_sync);

/// No program counts that far.
constexpr int FirstDefaultQueue = 1 << 30;
thread_local int DefaultQueue = FirstDefaultQueue;

constinit std::mutex Preparing; ///< Guards changes to __ferry_acc_must_prepare, and:
constinit bool AlwaysPrepares = false;

std::atomic_ref<int> mustPrepare() { return std::atomic_ref(__ferry_acc_must_prepare); }

/// A queue that only shows the handles of its device.
constexpr int Unreachable = acc_async_default - 1;

using Stream = std::shared_ptr<ForeignQueue>;

/// The streams that the program has asked for. They last as long as the process.
class Streams {
public:
  static Streams &all() {
    static Streams &Instance = *new Streams;
    return Instance;
  }

  /// Those of one queue of a device, or of all its queues.
  std::vector<Stream> find(int Device, std::optional<int> Queue) {
    const AtWork Busy;
    const std::scoped_lock Lock(Mutex);
    std::vector<Stream> Found;
    for (const auto &[Number, Each] : ByDevice[Device])
      if (Each && Queue.value_or(Number) == Number)
        Found.push_back(Each);
    return Found;
  }

  /// Null if the device has no runtime but Ferry.
  llvm::Expected<Stream> open(Device &Owner, int Queue, void *Existing) {
    const AtWork Busy;
    const std::scoped_lock Lock(Mutex);
    Stream &Kept = ByDevice[Owner.number()][Queue];
    if (!Kept || (Existing && Existing != Kept->native().Queue))
      if (llvm::Error Err = ForeignQueue::create(Owner, Existing).moveInto(Kept))
        return Err;
    return Kept;
  }

private:
  std::mutex Mutex;
  std::map<int, std::map<int, Stream>> ByDevice;
};

void awaitStreams(const char *Routine, int Device, std::optional<int> Queue) {
  for (const Stream &Each : Streams::all().find(Device, Queue))
    if (llvm::Error Err = Each->wait())
      fail(nullptr, Routine, std::move(Err));
}

void await(const char *Routine, int Device, std::optional<int> Queue) {
  if (Queue != acc_async_sync)
    lanes::await(lanes::markEnd(Device, Queue));
  awaitStreams(Routine, Device, Queue);
}

bool isIdle(const char *Routine, int Device, std::optional<int> Queue) {
  return lanes::isIdle(Device, Queue) &&
         std::ranges::all_of(Streams::all().find(Device, Queue), [&](const Stream &Each) {
           llvm::Expected<bool> IsDone = Each->poll();
           if (!IsDone)
             fail(nullptr, Routine, IsDone.takeError());
           return *IsDone;
         });
}

int awaitAny(const char *Routine, int Device, llvm::ArrayRef<int> Queues) {
  for (bool HasQueue = true; HasQueue; sched_yield()) {
    HasQueue = false;
    for (const auto &[Index, Queue] : llvm::enumerate(Queues)) {
      if (Queue == acc_async_sync)
        continue;
      if (isIdle(Routine, Device, resolveQueue(Routine, Queue)))
        return static_cast<int>(Index);
      HasQueue = true;
    }
  }
  return -1;
}

/// Null unless the current device is an NVIDIA GPU.
Stream cudaStream(const char *Routine, int Queue, void *Existing = nullptr) {
  const int Device = currentDevice(Routine);
  OffloadDevice *Target = deviceForRoutine(Routine, Device);
  if (!Target || typeOf(Target->hardware().plugin()) != DeviceType::Nvidia)
    return nullptr;
  lanes::await(lanes::markEnd(Device, Queue));
  llvm::Expected<Stream> Opened = Streams::all().open(Target->hardware(), Queue, Existing);
  if (!Opened)
    fail(nullptr, Routine, Opened.takeError());
  if (*Opened && Queue == acc_async_sync)
    alwaysPrepare();
  return *Opened;
}

} // namespace

int acc::resolveQueue(const char *Routine, int Queue) {
  if (Queue < acc_async_default)
    refuse(Routine, "there is no queue " + llvm::Twine(Queue) +
                        "; use a number from 0, acc_async_noval or acc_async_sync");
  return Queue == acc_async_noval || Queue == acc_async_default ? DefaultQueue : Queue;
}

std::optional<lanes::Lane> acc::laneFor(int Device, int Queue) {
  if (Queue == acc_async_sync || isExiting() || !Streams::all().find(Device, Queue).empty() ||
      !workers::areAvailable())
    return std::nullopt;
  return lanes::Lane{Device, Queue};
}

void acc::enqueue(lanes::Lane On, std::function<void()> Work, const lanes::Change &Does) {
  const AtWork Busy;
  const std::scoped_lock Held(Preparing);
  lanes::post(On, std::move(Work), Does);
  if (Does.What != lanes::Change::None)
    mustPrepare() = 1;
}

bool acc::mayHavePendingChanges() { return mustPrepare() != 0; }

void acc::alwaysPrepare() {
  const AtWork Busy;
  const std::scoped_lock Held(Preparing);
  mustPrepare() = AlwaysPrepares = true;
}

void acc::prepare() {
  constexpr const char *Region = "an OpenACC region";
  const int Device = currentDevice(Region);
  awaitStreams(Region, Device, acc_async_sync);
  lanes::await(lanes::pendingChanges(Device));
  const AtWork Busy;
  const std::scoped_lock Held(Preparing);
  mustPrepare() = AlwaysPrepares || !lanes::pendingChanges(std::nullopt).empty();
}

void acc::orderQueues(const char *Routine, int Device, std::optional<int> Awaited, int Queue) {
  const int Current = currentDevice(Routine);
  if (Awaited)
    Awaited = resolveQueue(Routine, *Awaited);
  const std::optional<lanes::Lane> Waiting = laneFor(Current, resolveQueue(Routine, Queue));
  if (!Waiting)
    return await(Routine, Device, Awaited);
  awaitStreams(Routine, Device, Awaited);
  lanes::holdBack(*Waiting, lanes::markEnd(Device, Awaited));
}

void acc::awaitQueue(const char *Routine, int Device, int Queue) {
  await(Routine, Device, resolveQueue(Routine, Queue));
}

void acc::awaitAllQueues(const char *Routine, int Device) { await(Routine, Device, std::nullopt); }

int acc_get_default_async() { return DefaultQueue; }

void acc_set_default_async(int Queue) {
  DefaultQueue = Queue == acc_async_default ? FirstDefaultQueue : resolveQueue(__func__, Queue);
}

int acc_async_test(int Queue) {
  return isIdle(__func__, currentDevice(__func__), resolveQueue(__func__, Queue));
}
int acc_async_test_device(int Queue, int Number) {
  return isIdle(__func__, siblingDevice(__func__, Number), resolveQueue(__func__, Queue));
}
int acc_async_test_all() { return isIdle(__func__, currentDevice(__func__), std::nullopt); }
int acc_async_test_all_device(int Number) {
  return isIdle(__func__, siblingDevice(__func__, Number), std::nullopt);
}

void acc_wait(int Queue) { awaitQueue(__func__, currentDevice(__func__), Queue); }
void acc_wait_device(int Queue, int Number) {
  awaitQueue(__func__, siblingDevice(__func__, Number), Queue);
}
void acc_wait_all() { awaitAllQueues(__func__, currentDevice(__func__)); }
void acc_wait_all_device(int Number) { awaitAllQueues(__func__, siblingDevice(__func__, Number)); }

void acc_wait_async(int Awaited, int Queue) {
  orderQueues(__func__, currentDevice(__func__), Awaited, Queue);
}
void acc_wait_device_async(int Awaited, int Queue, int Number) {
  orderQueues(__func__, siblingDevice(__func__, Number), Awaited, Queue);
}
void acc_wait_all_async(int Queue) {
  orderQueues(__func__, currentDevice(__func__), std::nullopt, Queue);
}
void acc_wait_all_device_async(int Queue, int Number) {
  orderQueues(__func__, siblingDevice(__func__, Number), std::nullopt, Queue);
}

int acc_wait_any(int Count, int Queues[]) {
  return awaitAny(__func__, currentDevice(__func__), {Queues, Queues + std::max(Count, 0)});
}
int acc_wait_any_device(int Count, int Queues[], int Number) {
  return awaitAny(__func__, siblingDevice(__func__, Number), {Queues, Queues + std::max(Count, 0)});
}

void acc_async_wait(int Queue) { acc_wait(Queue); }
void acc_async_wait_all() { acc_wait_all(); }

void *acc_get_cuda_stream(int Queue) {
  const Stream Found = cudaStream(__func__, resolveQueue(__func__, Queue));
  return Found ? Found->native().Queue : nullptr;
}

int acc_set_cuda_stream(int Queue, void *Native) {
  constexpr uintptr_t LegacyStream = 1; // CUDA's other name for stream 0.
  return cudaStream(__func__, resolveQueue(__func__, Queue),
                    Native ? Native : reinterpret_cast<void *>(LegacyStream)) != nullptr;
}

void *acc_get_current_cuda_context() {
  const Stream Found = cudaStream(__func__, Unreachable);
  return Found ? Found->native().Context : nullptr;
}

void *acc_get_current_cuda_device() {
  const Stream Found = cudaStream(__func__, Unreachable);
  return reinterpret_cast<void *>(static_cast<intptr_t>(Found ? Found->native().Device : 0));
}
