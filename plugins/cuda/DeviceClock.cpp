#include "plugins/cuda/DeviceClock.h"

#include "base/Clock.h"
#include "plugins/cuda/Objects.h"

#include <algorithm>
#include <cmath>

namespace ferry::plugins::cuda {
namespace {

/// In nanoseconds. Up to this age the driver's answer has steps of 15 ns at most.
constexpr int64_t OldestAnchor = 250'000'000;
/// The two clocks differ in rate by less than one part in this many.
constexpr int64_t DriftDivisor = 10'000;
static_assert(ClockDrift == OldestAnchor / DriftDivisor);

CUresult nanosecondsBetween(const Stamp &From, const Stamp &To, int64_t &Out) {
  float Milliseconds = 0;
  CUresult Result = Driver.cuEventElapsedTime(&Milliseconds, From.Event, To.Event);
  Out = std::llround(static_cast<double>(Milliseconds) * 1e6);
  return Result;
}

} // namespace

CUresult DeviceClock::take(const Context &Primary, SharedStamp &Out) {
  CUevent Event = nullptr;
  if (std::lock_guard Guard(SpareLock); !Spare.empty()) {
    Event = Spare.back();
    Spare.pop_back();
  }
  if (!Event)
    if (CUresult Result = call(Primary, Driver.cuEventCreate, &Event, CU_EVENT_DEFAULT))
      return Result;
  Out.reset(new Stamp{Event}, [this](Stamp *Unused) {
    std::unique_ptr<Stamp> Owner(Unused);
    std::lock_guard Guard(SpareLock);
    Spare.push_back(Unused->Event);
  });
  return CUDA_SUCCESS;
}

CUresult DeviceClock::place(const SharedStamp &Before, const Stamp &After, uint64_t QueuedAt,
                            Period &Out) {
  int64_t Duration = 0, Age = 0;
  if (CUresult Result = nanosecondsBetween(*Before, After, Duration))
    return Result;
  Duration = std::max<int64_t>(Duration, 0);

  std::lock_guard Guard(AnchorLock);
  if (Anchor)
    if (CUresult Result = nanosecondsBetween(*Anchor, *Before, Age))
      return Result;
  auto Earliest = static_cast<int64_t>(QueuedAt);
  auto Latest = static_cast<int64_t>(monotonicNanoseconds()) - Duration;
  int64_t Begin = std::max(std::min(AnchorTime + Age, Latest), Earliest);
  if (!Anchor || Age > OldestAnchor) {
    // A delay that drift can explain is taken for drift, so that none builds up.
    if (Begin - Earliest < Age / DriftDivisor)
      Begin = Earliest;
    Anchor = Before;
    Age = 0;
  }
  AnchorTime = Begin - Age;
  Out = {static_cast<uint64_t>(Begin), static_cast<uint64_t>(Begin + Duration)};
  return CUDA_SUCCESS;
}

void DeviceClock::release(const Context &Primary) {
  Anchor.reset();
  for (CUevent Event : Spare)
    call(Primary, Driver.cuEventDestroy_v2, Event);
}

} // namespace ferry::plugins::cuda
