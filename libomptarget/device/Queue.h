/// \file
/// Ordered work on one device, and the scratch memory that goes with it.
#ifndef FERRY_DEVICE_QUEUE_H
#define FERRY_DEVICE_QUEUE_H

#include "abi/KernelAbi.h"
#include "libomptarget/device/KernelTrail.h"
#include "libomptarget/device/StagingBlock.h"
#include "libomptarget/plugin/Plugin.h"
#include "libomptarget/trace/Timer.h"

#include <cstddef>
#include <memory>

namespace ferry {

namespace abi {
struct LaunchBlock;
} // namespace abi

class Device;
class Event;
class KernelClock;

/// Hears of a queue's work, for tracing. Each call comes on the thread that uses the queue.
class QueueObserver {
public:
  /// For each copy or fill that goes to the plugin, with its range of the device's memory.
  virtual void willMove(const void * /*OnDevice*/, size_t /*Size*/) {}
  /// For each long copy of pageable memory, with its start in the device's.
  virtual void willStage(const void * /*OnDevice*/) {}
  virtual void willLaunch(const ferry_launch &) {}
  virtual void didLaunch() {}
  /// All work is done.
  virtual void didFinish() {}

protected:
  ~QueueObserver() = default;
};

/// Runs work in the order given. One thread at a time may use a queue. It allocates nothing before
/// it is asked to, and nothing in steady state. Get one from Device.
///
/// Work is *done* when wait has returned. After an error from wait, the destinations of downloads
/// are undefined, and the queue is empty unless the error is ErrorKind::Unfinished. After an error
/// from any other function, earlier work may still be queued: see waitAfter.
class alignas(64) Queue {
public:
  Queue(Device &Owner, ferry_queue *Handle, uint32_t Number);
  ~Queue();
  Queue(const Queue &) = delete;
  Queue &operator=(const Queue &) = delete;

  Device &device() const { return Owner; }
  /// Counts from 0 on each device.
  uint32_t number() const { return Number; }
  bool hasPendingWork() const { return Pending; }

  /// Returns the observer that Next, which may be null, replaces.
  QueueObserver *observe(QueueObserver *Next);
  /// Times the next copy, fill or launch, if a sink needs that.
  trace::Timer timeNext();
  KernelClock &kernelClock();

  /// Copies from any host memory. Keep Source valid and unchanged until the work is done. Source
  /// may be read at any time from this call on, so only this queue's own earlier downloads are sure
  /// to be seen in it. A large copy may block.
  llvm::Error upload(void *Destination, const void *Source, size_t Size);
  /// As upload, but Source may change or vanish on return. For small values.
  llvm::Error uploadTemporary(void *Destination, const void *Source, size_t Size);
  /// Copies to any host memory. Destination is written at some time between this call and the work
  /// being done, perhaps inside wait: leave it alone until then. A large copy may block.
  llvm::Error download(void *Destination, const void *Source, size_t Size);
  llvm::Error copyWithinDevice(void *Destination, const void *Source, size_t Size);
  llvm::Error fill(void *Destination, uint8_t Byte, size_t Size);

  /// Pinned memory for the caller to pack or unpack, which kernels can address too. It stays valid
  /// while the block lives, across waits, and beyond that for work that was queued meanwhile.
  llvm::Expected<StagingBlock> stage(size_t Size);
  /// As upload and download, for host ranges inside a live StagingBlock: one plain driver call.
  llvm::Error uploadStaged(void *Destination, const void *Source, size_t Size);
  llvm::Error downloadStaged(void *Destination, const void *Source, size_t Size);

  /// Who is named if the kernel faults. Markable is the first argument of a kernel that has
  /// abi::MarksItsStart, and otherwise null.
  llvm::Error launch(ferry_kernel *Kernel, const ferry_launch &Launch, Suspect Who = {},
                     abi::LaunchBlock *Markable = nullptr) {
    if (Trail.isEmpty())
      Trail.begin(Who);
    else if (llvm::Error Err = extendTrail(Who, Markable))
      return Err;
    Pending = true;
    if (trace::IsBuiltIn && Observer) [[unlikely]]
      return launchObserved(Kernel, Launch);
    if (const ferry_status Status = Driver->launch(Handle, Kernel, &Launch)) [[unlikely]]
      return launchAgain(Status, Kernel, Launch);
    return llvm::Error::success();
  }

  /// abi::CounterBytes of device memory and Extra, zeroed before the first work that gets them.
  llvm::Expected<void *> counters(size_t Extra = 0) {
    const size_t Size = abi::CounterBytes + Extra;
    return Size <= CounterBytes ? Counters : growCounters(Size);
  }
  /// At least Size bytes of device memory, aligned to 256, with any content. For the next launch.
  llvm::Expected<void *> slots(size_t Size) { return Size <= SlotBytes ? Slots : growSlots(Size); }
  /// Never 0, and never the same twice in a row.
  uint32_t nextTicket() { return Ticket = Ticket == UINT32_MAX ? 1 : Ticket + 1; }

  /// A pinned word for a kernel to report its end in (abi::LaunchBlock::Signal). Null until the
  /// queue has asked often enough to pay for one, or if there is no pinned memory.
  uint32_t *signal() { return Signal ? Signal : considerSignal(); }
  /// Makes the next call of signal get the word at once.
  void hurrySignal();
  /// As wait, when the last work queued is a kernel that writes Awaited to signal().
  llvm::Error waitForSignal(uint32_t Awaited);

  /// Device::release, once the work queued so far is done.
  void releaseWhenDone(void *Address, size_t Size);
  bool holdsReleases() const;

  /// Makes Marker stand for the work queued so far, on the device's side: a download is only
  /// complete when its own queue is done.
  llvm::Error record(Event &Marker);

  /// Blocks until all work is done. Free when there is none.
  llvm::Error wait() { return Pending ? drain() : llvm::Error::success(); }
  /// As wait, also if Queued, the result of queuing the work, is an error. Returns the graver one.
  llvm::Error waitAfter(llvm::Error Queued);

private:
  friend class Ring;
  friend class Transfers;
  struct Parts;

  llvm::Error copy(ferry_direction Direction, void *Destination, const void *Source, size_t Size);
  llvm::Error launchObserved(ferry_kernel *Kernel, const ferry_launch &Launch);
  llvm::Error extendTrail(Suspect Next, abi::LaunchBlock *Markable);
  uint8_t *markAddress();
  llvm::Error launchAgain(ferry_status Status, ferry_kernel *Kernel, const ferry_launch &Launch);
  llvm::Expected<void *> growCounters(size_t Size);
  llvm::Expected<void *> growSlots(size_t Size);
  uint32_t *considerSignal();
  llvm::Error drain();
  llvm::Error finish(ferry_status Status);
  llvm::Error recover(ferry_status Status);
  void reclaim(bool Succeeded);
  Parts &parts();

  Device &Owner;
  const Plugin Driver;
  ferry_queue *const Handle;
  KernelTrail &Trail;
  QueueObserver *Observer = nullptr;
  const uint32_t Number;
  bool Pending = false;
  uint32_t Ticket = 0;
  uint32_t SignalRequests = 0;
  uint32_t *Signal = nullptr;
  void *Counters = nullptr;
  size_t CounterBytes = 0;
  void *Slots = nullptr;
  size_t SlotBytes = 0;
  std::unique_ptr<Parts> Lazy;
};

} // namespace ferry

#endif // FERRY_DEVICE_QUEUE_H
