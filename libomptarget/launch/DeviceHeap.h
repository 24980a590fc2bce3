/// \file
/// The memory that serves malloc in a GPU's code.
#ifndef FERRY_LAUNCH_DEVICEHEAP_H
#define FERRY_LAUNCH_DEVICEHEAP_H

#include "abi/KernelAbi.h"
#include "libomptarget/device/Device.h"

namespace ferry {

/// One for each device, which all its images share. Not thread-safe.
class DeviceHeap {
public:
  explicit DeviceHeap(Device &Owner) : Owner(Owner) {}
  ~DeviceHeap();
  DeviceHeap(const DeviceHeap &) = delete;
  DeviceHeap &operator=(const DeviceHeap &) = delete;

  /// The first call allocates the heap and queues the clearing of its header.
  llvm::Expected<abi::HeapRange> get(Queue &Through);

private:
  Device &Owner;
  abi::HeapRange Range{};
};

} // namespace ferry

#endif // FERRY_LAUNCH_DEVICEHEAP_H
