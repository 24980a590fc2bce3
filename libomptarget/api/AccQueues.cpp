/// \file
/// OpenACC's queues. An _async routine does its work before it returns, as OpenACC allows, so a
/// queue holds only what the program has put on the stream from acc_get_cuda_stream.
#include "libomptarget/api/Acc.h"
#include "libomptarget/device/ForeignQueue.h"
#include "libomptarget/runtime/DeviceChoice.h"
#include "libomptarget/support/Activity.h"

#include <map>

using namespace ferry;
using namespace ferry::acc;

namespace {

thread_local int DefaultQueue = acc_async_noval;

/// The streams that the program has asked for. They last as long as the process.
class Streams {
public:
  static Streams &all() {
    static Streams &Instance = *new Streams;
    return Instance;
  }

  /// Those of one queue of a device, or of all its queues.
  std::vector<ForeignQueue *> find(int Device, std::optional<int> Queue) {
    const AtWork Busy;
    const std::scoped_lock Lock(Mutex);
    std::vector<ForeignQueue *> Found;
    for (const auto &[Number, Stream] : ByDevice[Device])
      if (Stream && Queue.value_or(Number) == Number)
        Found.push_back(Stream.get());
    return Found;
  }

  /// Null if the device has no runtime but Ferry.
  llvm::Expected<ForeignQueue *> open(Device &Owner, int Queue) {
    const AtWork Busy;
    const std::scoped_lock Lock(Mutex);
    std::unique_ptr<ForeignQueue> &Stream = ByDevice[Owner.number()][Queue];
    if (!Stream)
      if (llvm::Error Err = ForeignQueue::create(Owner).moveInto(Stream))
        return Err;
    return Stream.get();
  }

private:
  std::mutex Mutex;
  std::map<int, std::map<int, std::unique_ptr<ForeignQueue>>> ByDevice;
};

int resolve(const char *Routine, int Queue) {
  if (Queue < acc_async_default)
    refuse(Routine, "there is no queue " + llvm::Twine(Queue) +
                        "; use a number from 0, acc_async_noval or acc_async_sync");
  return Queue == acc_async_noval || Queue == acc_async_default ? DefaultQueue : Queue;
}

void await(const char *Routine, int Device, std::optional<int> Queue) {
  for (ForeignQueue *Stream : Streams::all().find(Device, Queue))
    if (llvm::Error Err = Stream->wait())
      fail(nullptr, Routine, std::move(Err));
}

bool isIdle(const char *Routine, int Device, std::optional<int> Queue) {
  return std::ranges::all_of(Streams::all().find(Device, Queue), [&](ForeignQueue *Stream) {
    llvm::Expected<bool> IsDone = Stream->poll();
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
      if (isIdle(Routine, Device, resolve(Routine, Queue)))
        return static_cast<int>(Index);
      HasQueue = true;
    }
  }
  return -1;
}

/// Null unless the current device is an NVIDIA GPU.
const ferry_native_handles *cudaHandles(const char *Routine, int Queue) {
  OffloadDevice *Target = deviceForRoutine(Routine, currentDevice(Routine));
  if (!Target || typeOf(Target->hardware().plugin()) != DeviceType::Nvidia)
    return nullptr;
  llvm::Expected<ForeignQueue *> Stream = Streams::all().open(Target->hardware(), Queue);
  if (!Stream)
    fail(nullptr, Routine, Stream.takeError());
  return *Stream ? &(*Stream)->native() : nullptr;
}

} // namespace

void acc::awaitQueue(const char *Routine, int Device, int Queue) {
  await(Routine, Device, resolve(Routine, Queue));
}

void acc::awaitAllQueues(const char *Routine, int Device) { await(Routine, Device, std::nullopt); }

int acc_get_default_async() { return DefaultQueue; }

void acc_set_default_async(int Queue) {
  DefaultQueue = Queue == acc_async_default ? acc_async_noval : resolve(__func__, Queue);
}

int acc_async_test(int Queue) {
  return isIdle(__func__, currentDevice(__func__), resolve(__func__, Queue));
}
int acc_async_test_device(int Queue, int Number) {
  return isIdle(__func__, siblingDevice(__func__, Number), resolve(__func__, Queue));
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

// When the host has waited, all later work on any queue comes after.
void acc_wait_async(int Awaited, int /*Queue*/) { acc_wait(Awaited); }
void acc_wait_device_async(int Awaited, int /*Queue*/, int Number) {
  acc_wait_device(Awaited, Number);
}
void acc_wait_all_async(int /*Queue*/) { acc_wait_all(); }
void acc_wait_all_device_async(int /*Queue*/, int Number) { acc_wait_all_device(Number); }

int acc_wait_any(int Count, int Queues[]) {
  return awaitAny(__func__, currentDevice(__func__), {Queues, Queues + std::max(Count, 0)});
}
int acc_wait_any_device(int Count, int Queues[], int Number) {
  return awaitAny(__func__, siblingDevice(__func__, Number), {Queues, Queues + std::max(Count, 0)});
}

void acc_async_wait(int Queue) { acc_wait(Queue); }
void acc_async_wait_all() { acc_wait_all(); }

void *acc_get_cuda_stream(int Queue) {
  const ferry_native_handles *Handles = cudaHandles(__func__, resolve(__func__, Queue));
  return Handles ? Handles->Queue : nullptr;
}

void *acc_get_current_cuda_context() {
  const ferry_native_handles *Handles = cudaHandles(__func__, acc_async_sync);
  return Handles ? Handles->Context : nullptr;
}

void *acc_get_current_cuda_device() {
  const ferry_native_handles *Handles = cudaHandles(__func__, acc_async_sync);
  return reinterpret_cast<void *>(static_cast<intptr_t>(Handles ? Handles->Device : 0));
}
