/// \file
/// A GPU's clock: the events that read it, and its relation to the host's.
#ifndef FERRY_PLUGINS_CUDA_DEVICECLOCK_H
#define FERRY_PLUGINS_CUDA_DEVICECLOCK_H

#include "plugins/cuda/Driver.h"

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

namespace ferry::plugins::cuda {

/// An event that notes the time when the GPU passes it.
struct Stamp {
  CUevent Event = nullptr;
  /// The work before it has been waited for, so it is passed within microseconds.
  std::atomic<bool> IsDue = false;
};
/// One stamp may end an operation, begin the next, and anchor the clock.
using SharedStamp = std::shared_ptr<Stamp>;

/// Nanoseconds of the host's monotonic clock.
struct Period {
  uint64_t Begin = 0;
  uint64_t End = 0;
};

/// Relates a GPU's clock to the host's, without queuing anything or waiting.
///
/// The driver tells only the time between two events, as a float of milliseconds, whose steps are
/// 8 microseconds after 100 seconds. So times count from an anchor that is kept young: the first
/// stamp of a recent operation. The anchor's own time is corrected whenever an operation would seem
/// to begin before it was queued, or to end after it was read.
class DeviceClock {
public:
  /// A stamp to record. It comes back here when its last holder lets go.
  CUresult take(const Context &Primary, SharedStamp &Out);
  /// When an operation ran, or CUDA_ERROR_NOT_READY. The context must be current.
  CUresult place(const SharedStamp &Before, const Stamp &After, uint64_t QueuedAt, Period &Out);
  /// Nothing else may hold a stamp.
  void release(const Context &Primary);

private:
  std::mutex SpareLock; ///< Guards Spare, and comes after AnchorLock.
  std::vector<CUevent> Spare;
  std::mutex AnchorLock; ///< Guards the rest.
  SharedStamp Anchor;
  int64_t AnchorTime = 0;
};

/// The two clocks may be this many nanoseconds further apart than a DeviceClock takes them to be.
inline constexpr uint64_t ClockDrift = 25'000;

} // namespace ferry::plugins::cuda

#endif // FERRY_PLUGINS_CUDA_DEVICECLOCK_H
