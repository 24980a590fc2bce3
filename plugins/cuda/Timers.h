/// \file
/// Times a queue's operations with events, at the least cost to the program.
///
/// The GPU spends over a microsecond on each event that notes the time. So a thread that waits for
/// a kernel waits for an event that notes none, which is free, and not for the stamp behind it.
/// And a kernel that is queued behind another begins at that one's last stamp.
#ifndef FERRY_PLUGINS_CUDA_TIMERS_H
#define FERRY_PLUGINS_CUDA_TIMERS_H

#include "plugins/cuda/DeviceClock.h"

#include <utility>

namespace ferry::plugins::cuda {

/// Successive kernels of a chain. The driver takes 1.4 microseconds to confirm that a stamp is
/// passed, so it is asked about the last one for them all.
struct Convoy {
  enum class Stage : uint8_t { Filling, Full, Passed };
  static constexpr unsigned Capacity = 16;

  std::atomic<Stage> Progress = Stage::Filling;
  unsigned Kernels = 0;
  SharedStamp Last; ///< Valid once full.
};

} // namespace ferry::plugins::cuda

struct ferry_timer {
  enum class Stage : uint8_t { Waiting, Queued, Read };

  ferry_device *Device = nullptr;
  ferry::plugins::cuda::SharedStamp Before; ///< Held until the timer is read, like After.
  ferry::plugins::cuda::SharedStamp After;
  std::shared_ptr<ferry::plugins::cuda::Convoy> Group; ///< Null for work that is not in a chain.
  std::atomic<Stage> Progress = Stage::Waiting;
  uint64_t QueuedAt = 0; ///< By the host's clock. The operation cannot have begun earlier.
  uint64_t CallTime = 0; ///< How long a GPU that was idle at Before then waited for its kernel.
  ferry::plugins::cuda::Period Ran; ///< Valid once read.
};

namespace ferry::plugins::cuda {

enum class Operation : uint8_t { Launch, Other };

/// One queue's timing. Unless it says otherwise, a function needs the device's context current.
class QueueTiming {
public:
  /// These four need no context to be current.
  CUresult timeNext(ferry_timer &Timer);
  bool hasTimer() const { return Next != nullptr; }
  void forgetTimer() { Next = nullptr; }
  void release(const Context &Primary);

  /// Queues what Call queues, between the stamps of a timer if one is due.
  template <typename Function> CUresult submit(CUstream Stream, Operation What, Function Call) {
    if (!Next) [[likely]] {
      forgetKernel();
      return Call();
    }
    ferry_timer &Timer = *std::exchange(Next, nullptr);
    CUresult Result = begin(Timer, Stream, What);
    if (Result == CUDA_SUCCESS)
      Result = Call();
    return Result == CUDA_SUCCESS ? end(Timer, Stream, What) : Result;
  }

  /// For work that does not go through submit, and when the queue has been waited for.
  void forgetKernel() {
    if (KernelEnd) [[unlikely]]
      KernelEnd.reset();
  }

  /// Null, or an event that stands for all of the queue's work, and is passed before its end is.
  CUevent shortcut() const { return KernelEnd && IsEndMarked ? EndMark : nullptr; }
  void tookShortcut() { KernelEnd->IsDue = true; }

private:
  CUresult begin(ferry_timer &Timer, CUstream Stream, Operation What);
  CUresult end(ferry_timer &Timer, CUstream Stream, Operation What);
  void joinConvoy(ferry_timer &Timer);

  ferry_timer *Next = nullptr;
  SharedStamp KernelEnd;       ///< Null unless the queue's latest work is a timed kernel.
  uint64_t KernelQueuedAt = 0; ///< When KernelEnd was queued.
  std::shared_ptr<Convoy> Filling;
  CUevent EndMark = nullptr;
  bool IsEndMarked = false; ///< Whether EndMark lies between that kernel and KernelEnd.
  bool IsBehindKernel = false;
  uint64_t CalledAt = 0;
};

} // namespace ferry::plugins::cuda

#endif // FERRY_PLUGINS_CUDA_TIMERS_H
