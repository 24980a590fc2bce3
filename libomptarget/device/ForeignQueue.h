/// \file
/// A queue that the program fills itself, through the vendor's runtime and libraries.
#ifndef FERRY_DEVICE_FOREIGNQUEUE_H
#define FERRY_DEVICE_FOREIGNQUEUE_H

#include "libomptarget/device/Device.h"

namespace ferry {

/// Ferry puts no work of its own on it. Any thread may call any function.
class ForeignQueue {
public:
  /// Null if the device, which must be started, has no runtime but Ferry. Existing is null, or a
  /// native queue that stays the program's.
  static llvm::Expected<std::unique_ptr<ForeignQueue>> create(Device &Owner,
                                                              void *Existing = nullptr);
  ~ForeignQueue() { Owner.plugin()->destroyQueue(Handle); }
  ForeignQueue(const ForeignQueue &) = delete;
  ForeignQueue &operator=(const ForeignQueue &) = delete;

  const Device &device() const { return Owner; }
  const ferry_native_handles &native() const { return Native; }

  /// Blocks until all that the program has queued is done.
  llvm::Error wait();
  /// As wait, but returns false instead of blocking.
  llvm::Expected<bool> poll();

private:
  ForeignQueue(Device &Owner, ferry_queue *Handle) : Owner(Owner), Handle(Handle) {}

  Device &Owner;
  std::mutex Mutex; ///< Keeps the plugin's calls on Handle apart.
  ferry_queue *const Handle;
  ferry_native_handles Native{.Size = sizeof(ferry_native_handles)};
};

} // namespace ferry

#endif // FERRY_DEVICE_FOREIGNQUEUE_H
