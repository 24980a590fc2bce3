#include "libomptarget/device/ParallelCopy.h"

#include "libomptarget/device/Process.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstring>
#include <thread>

namespace ferry {
namespace {

constexpr unsigned MaxThreads = 8; // With the caller.
constexpr size_t SliceBytes = 128 << 10;
constexpr size_t MinSharedBytes = 1 << 20;
/// Bridges the gap between two chunks of one transfer.
constexpr std::chrono::microseconds LingerTime(100);

/// Threads claim slices as they arrive, so a helper that wakes late delays nobody.
class CopyCrew {
public:
  CopyCrew() {
    for (unsigned Helpers = std::min(MaxThreads, processCpuCount()) - 1; Helpers > 0; --Helpers)
      startBackgroundThread("ferry-copy", &CopyCrew::serve, this);
  }

  /// False, with nothing copied, if the crew is not available.
  bool tryCopy(void *To, const void *From, size_t Bytes) {
    if (Forks.inChild() || Taken.exchange(true, std::memory_order_acquire))
      return false;
    Destination = static_cast<std::byte *>(To);
    Source = static_cast<const std::byte *>(From);
    Size = Bytes;
    Slices = (Bytes + SliceBytes - 1) / SliceBytes;
    Unfinished = Slices;
    Unclaimed = Slices;
    ++Jobs;
    Jobs.notify_all();

    copySlices();
    while (Unfinished != 0)
      std::this_thread::yield();
    Taken.store(false, std::memory_order_release);
    return true;
  }

private:
  static void *serve(void *Self) {
    auto &Crew = *static_cast<CopyCrew *>(Self);
    while (true) {
      const uint32_t Seen = Crew.Jobs;
      Crew.copySlices();
      Crew.awaitJobAfter(Seen);
    }
  }

  void awaitJobAfter(uint32_t Seen) {
    const auto Bedtime = std::chrono::steady_clock::now() + LingerTime;
    while (Jobs == Seen && std::chrono::steady_clock::now() < Bedtime)
      std::this_thread::yield();
    Jobs.wait(Seen);
  }

  /// The job's fields are read only while holding a slice, which keeps the job from ending.
  void copySlices() {
    for (size_t Left = Unclaimed; Left != 0;) {
      if (!Unclaimed.compare_exchange_weak(Left, Left - 1))
        continue;
      const size_t Offset = (Slices - Left) * SliceBytes;
      std::memcpy(Destination + Offset, Source + Offset, std::min(SliceBytes, Size - Offset));
      --Unfinished;
      Left = Unclaimed;
    }
  }

  ForkTracker Forks;
  std::atomic<bool> Taken = false;
  std::atomic<uint32_t> Jobs = 0;

  std::byte *Destination = nullptr;
  const std::byte *Source = nullptr;
  size_t Size = 0;
  size_t Slices = 0;
  std::atomic<size_t> Unclaimed = 0;
  std::atomic<size_t> Unfinished = 0;
};

CopyCrew &crew() {
  static CopyCrew &Crew = *new CopyCrew; // Its threads last as long as the process.
  return Crew;
}

} // namespace

void parallelCopy(void *Destination, const void *Source, size_t Size) {
  if (Size < MinSharedBytes || !crew().tryCopy(Destination, Source, Size))
    std::memcpy(Destination, Source, Size);
}

} // namespace ferry
