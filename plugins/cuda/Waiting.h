/// \file
/// How a thread waits for the GPU.
///
/// The driver's own wait answers soonest, but spins for as long as the work takes, and changing
/// that would change it for a CUDA runtime that shares the context. So it serves only work that
/// is expected to be brief. Other work is polled, with sleeps once it has proved long.
#ifndef FERRY_PLUGINS_CUDA_WAITING_H
#define FERRY_PLUGINS_CUDA_WAITING_H

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <cuda.h>
#include <thread>

namespace ferry::plugins::cuda {

using Clock = std::chrono::steady_clock;

/// A sleep overshoots by about 50 microseconds, which is 1% of this.
inline constexpr std::chrono::milliseconds SpinTime{5};
/// A sleep lasts this fraction of the wait so far, which bounds the share lost by waking late.
inline constexpr int SleepDivisor = 128;
inline constexpr std::chrono::milliseconds LongestSleep{10};
/// Pauses between two polls, which leave the driver's locks to other threads.
inline constexpr int PausesPerPoll = 8;
/// A kernel is expected to be brief after this many brief waits in a row. With 0 all kernels are.
inline constexpr uint32_t BriefWaitsToTrust = 3;
/// Copies and fills are expected to be brief up to this total.
inline constexpr size_t BriefBytes = size_t{64} << 20;

/// Calls Query until it answers anything but CUDA_ERROR_NOT_READY.
template <typename Function> CUresult pollUntilDone(Clock::time_point Began, Function Query) {
  for (;;) {
    if (CUresult Result = Query(); Result != CUDA_ERROR_NOT_READY)
      return Result;
    Clock::duration Waited = Clock::now() - Began;
    if (Waited >= SpinTime) {
      std::this_thread::sleep_for(std::min<Clock::duration>(Waited / SleepDivisor, LongestSleep));
      continue;
    }
    for (int Pause = 0; Pause < PausesPerPoll; ++Pause)
      __builtin_ia32_pause();
  }
}

/// Guesses from one queue's past whether the work it holds is brief. A wrong guess costs
/// processor time, never correctness.
class Forecast {
public:
  void addKernel(const void *Kernel) {
    // Fibonacci hashing, down to the six bits that index Records.
    Latest = &Records[reinterpret_cast<uintptr_t>(Kernel) * 0x9e3779b97f4a7c15 >> 58];
    if (Latest->Kernel != Kernel)
      *Latest = {Kernel, 0};
    MayBeLong |= Latest->BriefWaits < BriefWaitsToTrust;
  }
  void addBytes(size_t Size) { Bytes += Size; }
  void addUnknown() { MayBeLong = true; }

  bool isBrief() const { return !MayBeLong && Bytes <= BriefBytes; }

  /// Learns from a wait that emptied the queue.
  void learn(Clock::duration Waited) {
    if (Latest)
      Latest->BriefWaits =
          Waited < SpinTime ? std::min(Latest->BriefWaits + 1, BriefWaitsToTrust) : 0;
  }

  void clearWork() {
    Latest = nullptr;
    Bytes = 0;
    MayBeLong = false;
  }

private:
  struct Record {
    const void *Kernel; ///< Only compared: its module may be gone.
    uint32_t BriefWaits;
  };

  Record *Latest = nullptr;
  size_t Bytes = 0;
  bool MayBeLong = false;
  std::array<Record, 64> Records{};
};

} // namespace ferry::plugins::cuda

#endif // FERRY_PLUGINS_CUDA_WAITING_H
