#include "libomptarget/device/Queue.h"

#include "abi/KernelAbi.h"
#include "libomptarget/device/Device.h"
#include "libomptarget/device/KernelClock.h"
#include "libomptarget/device/StagingArea.h"
#include "libomptarget/device/Transfers.h"

#include <algorithm>
#include <atomic>
#include <chrono>

namespace ferry {
namespace {

constexpr size_t MinSlotBytes = 64 << 10;
/// A signal saves about a microsecond a launch, and pinned memory takes far longer to get.
constexpr uint32_t RequestsBeforeSignal = 16;
constexpr std::chrono::milliseconds SignalPatience{1};
constexpr int PollsPerClockReading = 64;

/// Otherwise the plugin gets the program's addresses as they are.
bool stagesCopies(const Device &Target) {
  return !Target.isCpu() && Target.options().uses(Trick::Staging);
}

std::byte *bytes(void *Address) { return static_cast<std::byte *>(Address); }
const std::byte *bytes(const void *Address) { return static_cast<const std::byte *>(Address); }

} // namespace

/// What a queue that only launches never needs.
struct Queue::Parts {
  explicit Parts(Queue &Owner) : Staging(Owner), Copies(Owner), Clock(Owner) {}

  StagingArea Staging;
  Transfers Copies;
  KernelClock Clock;
  std::vector<std::pair<void *, size_t>> Releases;
};

Queue::Queue(Device &Owner, ferry_queue *Handle, uint32_t Number)
    : Owner(Owner), Driver(Owner.plugin()), Handle(Handle), Trail(Owner.Trails.add()),
      Number(Number) {}

Queue::~Queue() {
  llvm::consumeError(wait());
  if (Counters)
    Owner.release(Counters, CounterBytes);
  if (Slots)
    Owner.release(Slots, SlotBytes);
  if (Signal)
    llvm::consumeError(Owner.releaseTracked(Signal));
  Trail.clear();
  if (uint8_t *Mark = Trail.markAddress())
    llvm::consumeError(Owner.releaseTracked(Mark));
  Lazy.reset();
  Driver->destroyQueue(Handle);
}

Queue::Parts &Queue::parts() {
  if (!Lazy)
    Lazy = std::make_unique<Parts>(*this);
  return *Lazy;
}

QueueObserver *Queue::observe(QueueObserver *Next) {
  parts(); // So that finish need not look for an observer on a queue that only launches.
  return std::exchange(Observer, Next);
}

trace::Timer Queue::timeNext() { return trace::timeNext(Driver.table(), Owner.handle(), Handle); }

KernelClock &Queue::kernelClock() { return parts().Clock; }

llvm::Error Queue::launchObserved(ferry_kernel *Kernel, const ferry_launch &Launch) {
  Observer->willLaunch(Launch);
  if (const ferry_status Status = Driver->launch(Handle, Kernel, &Launch))
    if (llvm::Error Err = launchAgain(Status, Kernel, Launch))
      return Err;
  Observer->didLaunch();
  return llvm::Error::success();
}

/// A GPU kernel writes its own mark, since a call to the driver would cost as much as the launch.
llvm::Error Queue::extendTrail(Suspect Next, abi::LaunchBlock *Markable) {
  if (Trail.isFull()) {
    if (llvm::Error Err = drain())
      return Err;
    Trail.begin(Next);
  }
  const std::optional<uint8_t> Mark = Trail.add(Next);
  if (!Mark)
    return llvm::Error::success();

  const bool KernelCanMark = Markable && !Markable->Outbox;
  uint8_t *Address = KernelCanMark || Owner.isCpu() ? markAddress() : nullptr;
  if (Address && KernelCanMark) {
    Markable->Outbox = Address;
    Markable->StartMark = *Mark;
  } else if (!Address || Driver->fill(Handle, Address, *Mark, 1) != FERRY_OK) {
    Trail.distrustMarks();
  }
  return llvm::Error::success();
}

/// Null if there is no pinned memory.
uint8_t *Queue::markAddress() {
  if (!Trail.markAddress())
    if (auto Fresh = llvm::expectedToOptional(Owner.allocateTracked(FERRY_MEMORY_PINNED, 1)))
      Trail.setMarkAddress(static_cast<uint8_t *>(*Fresh));
  return Trail.markAddress();
}

/// A launch needs memory for its threads' stacks, which the pool may be holding. A plugin
/// gives that status only if the kernel has not been queued.
llvm::Error Queue::launchAgain(ferry_status Status, ferry_kernel *Kernel,
                               const ferry_launch &Launch) {
  if (Status == FERRY_OUT_OF_MEMORY) {
    Owner.trim();
    Status = Driver->launch(Handle, Kernel, &Launch);
  }
  if (Status == FERRY_OK)
    return llvm::Error::success();
  Trail.withdraw();
  llvm::Error Err = Owner.check(Status);
  if (Status != FERRY_KERNEL_FAULT)
    return Err;
  // This is the kernel's own fault only if the driver has been told to make launches block.
  return withContext(std::move(Err), "the device was lost before the launch returned, perhaps to a "
                                     "kernel that is not OpenMP's");
}

llvm::Error Queue::copy(ferry_direction Direction, void *Destination, const void *Source,
                        size_t Size) {
  if (Size == 0)
    return llvm::Error::success();
  Pending = true;
  if (Observer)
    Observer->willMove(Direction == FERRY_TO_HOST ? Source : Destination, Size);
  return Owner.check(Driver->copy(Handle, Direction, Destination, Source, Size));
}

llvm::Error Queue::upload(void *Destination, const void *Source, size_t Size) {
  if (Size == 0 || !stagesCopies(Owner))
    return copy(FERRY_TO_DEVICE, Destination, Source, Size);
  return parts().Copies.copy(FERRY_TO_DEVICE, bytes(Destination), bytes(Source), Size);
}

llvm::Error Queue::uploadTemporary(void *Destination, const void *Source, size_t Size) {
  if (Size != 0 && stagesCopies(Owner))
    return parts().Copies.uploadUnpinned(bytes(Destination), bytes(Source), Size);
  if (llvm::Error Err = copy(FERRY_TO_DEVICE, Destination, Source, Size))
    return Err;
  return wait();
}

llvm::Error Queue::download(void *Destination, const void *Source, size_t Size) {
  if (Size == 0 || !stagesCopies(Owner))
    return copy(FERRY_TO_HOST, Destination, Source, Size);
  return parts().Copies.copy(FERRY_TO_HOST, bytes(Destination), bytes(Source), Size);
}

llvm::Error Queue::copyWithinDevice(void *Destination, const void *Source, size_t Size) {
  return copy(FERRY_WITHIN_DEVICE, Destination, Source, Size);
}

llvm::Error Queue::fill(void *Destination, uint8_t Byte, size_t Size) {
  if (Size == 0)
    return llvm::Error::success();
  Pending = true;
  if (Observer)
    Observer->willMove(Destination, Size);
  return Owner.check(Driver->fill(Handle, Destination, Byte, Size));
}

llvm::Expected<StagingBlock> Queue::stage(size_t Size) { return parts().Staging.allocate(Size); }

llvm::Error Queue::uploadStaged(void *Destination, const void *Source, size_t Size) {
  return copy(FERRY_TO_DEVICE, Destination, Source, Size);
}

llvm::Error Queue::downloadStaged(void *Destination, const void *Source, size_t Size) {
  return copy(FERRY_TO_HOST, Destination, Source, Size);
}

llvm::Expected<void *> Queue::growCounters(size_t Size) {
  if (Counters)
    releaseWhenDone(std::exchange(Counters, nullptr), std::exchange(CounterBytes, 0));
  llvm::Expected<void *> Fresh = Owner.allocate(Size);
  if (!Fresh)
    return Fresh.takeError();
  if (llvm::Error Err = fill(*Fresh, 0, Size)) {
    releaseWhenDone(*Fresh, Size);
    return Err;
  }
  CounterBytes = Size;
  return Counters = *Fresh;
}

llvm::Expected<void *> Queue::growSlots(size_t Size) {
  if (Slots)
    releaseWhenDone(std::exchange(Slots, nullptr), std::exchange(SlotBytes, 0));
  const size_t Bytes = std::max(MinSlotBytes, Size + Size / 4);
  llvm::Expected<void *> Fresh = Owner.allocate(Bytes);
  if (!Fresh)
    return Fresh.takeError();
  SlotBytes = Bytes;
  return Slots = *Fresh;
}

void Queue::hurrySignal() { SignalRequests = std::max(SignalRequests, RequestsBeforeSignal - 1); }

uint32_t *Queue::considerSignal() {
  if (++SignalRequests != RequestsBeforeSignal || Owner.info().NeedsWaits)
    return nullptr;
  llvm::Expected<void *> Fresh =
      Owner.allocateTracked(FERRY_MEMORY_PINNED, sizeof(abi::TimedSignal));
  if (!Fresh) {
    llvm::consumeError(Fresh.takeError());
    return nullptr;
  }
  return Signal = &(new (*Fresh) abi::TimedSignal{})->Ticket;
}

llvm::Error Queue::waitForSignal(uint32_t Awaited) {
  const auto Deadline = std::chrono::steady_clock::now() + SignalPatience;
  do {
    for (int Poll = 0; Poll < PollsPerClockReading; ++Poll) {
      if (std::atomic_ref(*Signal).load(std::memory_order_acquire) == Awaited)
        return finish(FERRY_OK);
      __builtin_ia32_pause();
    }
  } while (std::chrono::steady_clock::now() < Deadline);
  // The kernel is long, or it has faulted and will never report.
  return drain();
}

void Queue::releaseWhenDone(void *Address, size_t Size) {
  if (Pending)
    parts().Releases.emplace_back(Address, Size);
  else
    Owner.release(Address, Size);
}

bool Queue::holdsReleases() const { return Lazy && !Lazy->Releases.empty(); }

llvm::Error Queue::record(Event &Marker) {
  return Owner.check(Driver->recordEvent(Handle, Marker.handle()));
}

llvm::Error Queue::drain() { return finish(Driver->wait(Handle)); }

llvm::Error Queue::waitAfter(llvm::Error Queued) {
  llvm::Error Waited = wait();
  if (!Queued || (isGrave(Waited) && !isGrave(Queued)))
    std::swap(Queued, Waited);
  llvm::consumeError(std::move(Waited));
  return Queued;
}

llvm::Error Queue::finish(ferry_status Status) {
  Owner.errorLog().print();
  if (Status != FERRY_OK) [[unlikely]]
    return recover(Status);
  Trail.clear();
  reclaim(true);
  return llvm::Error::success();
}

/// A wait that has failed does not show that the work is over, so only a second one makes its
/// memory safe to use again. The trail of a lost device stays, for the threads that have yet to
/// ask.
llvm::Error Queue::recover(ferry_status Status) {
  llvm::Error Err = Owner.check(Status);
  if (Status != FERRY_KERNEL_FAULT) {
    const ferry_status Second = Driver->wait(Handle);
    if (Second == FERRY_KERNEL_FAULT) {
      llvm::consumeError(std::move(Err));
      return recover(Second);
    }
    if (Second != FERRY_OK)
      return makeError(ErrorKind::Unfinished, llvm::toString(std::move(Err)));
    Trail.clear();
  }
  reclaim(false);
  return Err;
}

void Queue::reclaim(bool Succeeded) {
  if (Lazy)
    Lazy->Copies.finish(Succeeded);
  Pending = false;
  if (!Lazy)
    return;
  Lazy->Staging.recycle();
  for (const auto &[Address, Size] : Lazy->Releases)
    Owner.release(Address, Size);
  Lazy->Releases.clear();
  if (Observer)
    Observer->didFinish();
}

} // namespace ferry
