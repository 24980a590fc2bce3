/// \file
/// One device: its start, its memory and its queues. It knows nothing of OpenMP.
#ifndef FERRY_DEVICE_DEVICE_H
#define FERRY_DEVICE_DEVICE_H

#include "libomptarget/device/ErrorLog.h"
#include "libomptarget/device/Queue.h"
#include "libomptarget/device/Store.h"
#include "libomptarget/plugin/Plugin.h"
#include "libomptarget/support/Settings.h"

#include <atomic>
#include <memory>
#include <mutex>

namespace ferry {

/// Any thread may call any function. Making a Device calls no driver; whatever needs the device
/// starts it. Nothing here depends on static objects, so a Device that is never destroyed works
/// until the process ends.
class Device {
public:
  /// Index counts within the plugin. Number is the device's OpenMP number, for messages.
  Device(Plugin Driver, int32_t Index, int32_t Number, const ferry_device_info &Info,
         const Settings &Options = settings());
  /// No other thread may be using the device, and its modules and events must be gone.
  ~Device();
  Device(const Device &) = delete;
  Device &operator=(const Device &) = delete;

  const Plugin &plugin() const { return Driver; }
  int32_t index() const { return Index; }
  int32_t number() const { return Number; }
  const ferry_device_info &info() const { return Info; }
  bool isCpu() const { return Info.Kind == FERRY_DEVICE_CPU; }
  const Settings &options() const { return Options; }

  ErrorLog &errorLog() { return Errors; }
  /// What events say of the device. Null until tracing has been on.
  const trace::DeviceFacts *facts();

  /// Converts the status of this thread's latest call to the plugin. A kernel's fault is blamed on
  /// that kernel, whichever call and thread it surfaces in. The result is never
  /// ErrorKind::Unsupported, which lets the host take over: data may be on the device by now.
  llvm::Error check(ferry_status Status) const {
    if (Status == FERRY_OK) [[likely]]
      return llvm::Error::success();
    return explain(Driver.check(Status));
  }

  /// Opens the device unless it is open. Different devices start in parallel.
  llvm::Error start() { return isStarted() ? llvm::Error::success() : open(); }
  bool isStarted() const { return handle() != nullptr; }
  /// For raw plugin calls, such as loading images. Null before start.
  ferry_device *handle() const { return Handle.load(std::memory_order_acquire); }

  /// The calling thread's queue, found without a lock or a shared write. When the thread ends, the
  /// queue is waited for and goes to another thread.
  llvm::Expected<Queue &> queue();

  /// Pooled device memory, aligned to 256 bytes, or for a smaller Size to the power of two that
  /// holds it (at least 16). ErrorKind::OutOfMemory comes with size, device and remedy.
  llvm::Expected<void *> allocate(size_t Size);
  /// The same for the data of one region, whose address the program does not learn.
  llvm::Expected<void *> allocateForRegion(size_t Size, Store &From);
  /// Size is the one given to allocate. No queued work may still use the block, since any thread
  /// may get it next: see Queue::releaseWhenDone.
  void release(void *Address, size_t Size, Store From = Store::Common);

  /// Memory of any kind for callers that do not remember sizes, such as omp_target_alloc. Aligned
  /// to 256 bytes.
  llvm::Expected<void *> allocateTracked(ferry_memory_kind Kind, size_t Size);
  /// ErrorKind::NotFound if Address is not a live result of allocateTracked. Size, unless it is
  /// null, receives the one that was asked for.
  llvm::Error releaseTracked(void *Address, size_t *Size = nullptr);
  /// Whether Address lies in, or at the end of, a live result of allocateTracked.
  bool isTracked(const void *Address) const;

  /// Whether kernels can use the whole range by these addresses, for as long as the program keeps
  /// it. The device must be started, as for the next two.
  bool canAddress(const void *Address, size_t Size) const;
  /// Pins the program's memory where that makes copies faster. It must be unlocked, by the same
  /// Key, before it is freed.
  void lock(const void *Key, void *Address, size_t Size);
  void unlock(const void *Key);

  /// Gives cached device memory and idle pinned memory back to the driver. Allocations
  /// do so themselves before they fail; call it when another driver call runs out of memory.
  void trim();

private:
  friend class Queue;
  friend class StagingArea;
  friend class Transfers;
  struct Parts;

  llvm::Error open();
  llvm::Error explain(llvm::Error Err) const;
  llvm::Expected<void *> allocateOfKind(ferry_memory_kind Kind, size_t Size);
  void releaseOfKind(ferry_memory_kind Kind, void *Address, size_t Size);
  llvm::Error reclaim(ferry_memory_kind Kind);
  llvm::Error outOfMemory(ferry_memory_kind Kind, size_t Size) const;
  bool usesPins() const;

  const Plugin Driver;
  const int32_t Index;
  const int32_t Number;
  const ferry_device_info Info;
  const Settings Options;

  std::once_flag FactsOnce;
  const trace::DeviceFacts *Facts = nullptr;

  KernelTrails Trails;
  ErrorLog Errors;
  std::mutex StartMutex;
  std::unique_ptr<Parts> Started; ///< Set before Handle is.
  std::atomic<ferry_device *> Handle = nullptr;
};

/// Copies between two devices, or within one, on the calling thread's queues, after the work that
/// they hold. The data has arrived on return.
llvm::Error copyBetweenDevices(Device &To, void *Destination, Device &From, const void *Source,
                               size_t Size);

} // namespace ferry

#endif // FERRY_DEVICE_DEVICE_H
