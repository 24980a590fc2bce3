/// \file
/// Times operations with pairs of events, and places them on the host's clock.
#ifndef FERRY_PLUGINS_CUDA_TIMERS_H
#define FERRY_PLUGINS_CUDA_TIMERS_H

#include "plugins/common/Clock.h"
#include "plugins/cuda/Driver.h"

#include <atomic>
#include <mutex>

struct ferry_timer {
  enum class Stage : uint8_t { Waiting, Queued, Read };

  ferry_device *Device = nullptr;
  CUevent Before = nullptr;
  CUevent After = nullptr;
  std::atomic<Stage> Progress = Stage::Waiting;
  uint64_t QueuedAt = 0; ///< By the host's clock. The operation cannot have begun earlier.
  uint64_t CallTime = 0; ///< How long the driver took to queue the operation.
  bool IsLaunch = false;
  uint64_t Begin = 0; ///< Valid once read, like End.
  uint64_t End = 0;

  /// Queues the events around what Call queues. The device's context must be current.
  template <typename Function> CUresult surround(CUstream Stream, Function Call) {
    using ferry::plugins::cuda::Driver;
    QueuedAt = ferry::plugins::monotonicNanoseconds();
    CUresult Result = Driver.cuEventRecord(Before, Stream);
    const uint64_t CalledAt = ferry::plugins::monotonicNanoseconds();
    if (Result == CUDA_SUCCESS)
      Result = Call();
    CallTime = ferry::plugins::monotonicNanoseconds() - CalledAt;
    if (Result == CUDA_SUCCESS)
      Result = Driver.cuEventRecord(After, Stream);
    if (Result == CUDA_SUCCESS)
      Progress.store(Stage::Queued, std::memory_order_release);
    return Result;
  }
};

namespace ferry::plugins::cuda {

/// Relates a GPU's clock to the host's, without queuing anything or waiting.
///
/// The driver tells only the time between two events, as a float of milliseconds, whose steps are
/// 8 microseconds after 100 seconds. So times count from an anchor that is kept young: the first
/// event of a recent timer. The anchor's own time is corrected whenever an operation would seem to
/// begin before it was queued, or to end after it was read.
class DeviceClock {
public:
  /// Sets Begin and End of a timer whose operation has ended. The context must be current.
  CUresult place(ferry_timer &Timer, uint64_t Duration);
  void release(const Context &Primary);

private:
  std::mutex Lock; ///< Guards the rest.
  CUevent Anchor = nullptr;
  int64_t AnchorTime = 0;
};

} // namespace ferry::plugins::cuda

#endif // FERRY_PLUGINS_CUDA_TIMERS_H
