/// \file
/// Times kernels by their own readings of the device's clock, where no wait takes their signal. The
/// driver's timers would double the time that a chain takes for a step.
#ifndef FERRY_DEVICE_KERNELCLOCK_H
#define FERRY_DEVICE_KERNELCLOCK_H

#include "abi/KernelAbi.h"
#include "libomptarget/trace/Timer.h"

#include <atomic>

namespace ferry {

class Queue;

/// When a kernel ran by the host's clock, given that it has only just ended.
trace::Interval placeRecentKernel(const abi::TimedSignal &Stamps, uint64_t LaunchedAt);

/// One queue's. To the stream of events it is one more device with timers.
class KernelClock {
public:
  explicit KernelClock(Queue &Owner) : Owner(Owner) {}
  ~KernelClock();

  /// Makes the launch of a kernel that is abi::TimesItself do so. The result is empty if it needs
  /// the driver's timer after all, as it does until one of the queue's kernels has answered.
  trace::Timer time(abi::LaunchBlock &Block, const abi::KernelTraits &Traits, uint64_t Teams);

private:
  struct Slot;

  static const ferry_plugin &timerFunctions();
  ferry_device *asDevice() { return reinterpret_cast<ferry_device *>(this); }
  Slot *newSlot();
  trace::Interval place(const Slot &Done);

  Queue &Owner;
  Slot *Probe = nullptr;
  Slot *NextUnused = nullptr; ///< Slots are pinned memory, which the device frees when it closes.
  size_t Unused = 0;
  std::atomic<uint64_t> Offset = 0; ///< From the device's clock to the host's; 0 until it is known.
};

} // namespace ferry

#endif // FERRY_DEVICE_KERNELCLOCK_H
