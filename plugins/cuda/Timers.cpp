#include "plugins/cuda/Timers.h"

#include "plugins/cuda/Objects.h"

#include <algorithm>
#include <cmath>

namespace ferry::plugins::cuda {
namespace {

using Stage = ferry_timer::Stage;

/// In nanoseconds. Up to this age the driver's answer has steps of 15 ns at most.
constexpr int64_t OldestAnchor = 250'000'000;
/// The two clocks differ in rate by less than one part in this many.
constexpr int64_t DriftDivisor = 10'000;

CUresult nanosecondsBetween(CUevent From, CUevent To, int64_t &Out) {
  float Milliseconds = 0;
  CUresult Result = Driver.cuEventElapsedTime(&Milliseconds, From, To);
  Out = std::llround(static_cast<double>(Milliseconds) * 1e6);
  return Result;
}

ferry_status destroyTimer(ferry_timer *Timer) {
  std::unique_ptr<ferry_timer> Owner(Timer);
  CUresult Result = CUDA_SUCCESS;
  for (CUevent Event : {Timer->Before, Timer->After})
    if (Event)
      if (CUresult Failure = call(Timer->Device->Primary, Driver.cuEventDestroy_v2, Event))
        Result = Failure;
  return checkRelease(Result, "destroy a timer");
}

ferry_status createTimer(ferry_device *Device, ferry_timer **Out) {
  auto Timer = std::make_unique<ferry_timer>();
  Timer->Device = Device;
  for (CUevent *Event : {&Timer->Before, &Timer->After})
    if (CUresult Result = call(Device->Primary, Driver.cuEventCreate, Event, CU_EVENT_DEFAULT)) {
      destroyTimer(Timer.release());
      return explain(Result, "create a timer");
    }
  *Out = Timer.release();
  return FERRY_OK;
}

ferry_status timeNext(ferry_queue *Queue, ferry_timer *Timer) {
  Timer->Progress.store(Stage::Waiting, std::memory_order_relaxed);
  Timer->IsLaunch = false;
  Queue->NextTimer = Timer;
  return FERRY_OK;
}

/// An idle GPU passes the first event at once, and then has nothing to do until the driver has
/// queued the kernel. The limits are for calls that are held up, or that wait for their kernel.
uint64_t timeBeforeKernel(const ferry_timer &Timer) {
  constexpr uint64_t IdleWithin = OldestAnchor / DriftDivisor, LongestCall = 6'000;
  if (!Timer.IsLaunch || Timer.Begin - Timer.QueuedAt > IdleWithin)
    return 0;
  return std::min({Timer.CallTime, LongestCall, (Timer.End - Timer.Begin) / 2});
}

CUresult measure(ferry_timer &Timer) {
  int64_t Duration = 0;
  if (CUresult Result = nanosecondsBetween(Timer.Before, Timer.After, Duration))
    return Result;
  return Timer.Device->Clock.place(Timer, std::max<int64_t>(Duration, 0));
}

ferry_status readTimer(ferry_timer *Timer, uint64_t *Begin, uint64_t *End) {
  Stage Progress = Timer->Progress.load(std::memory_order_acquire);
  if (Progress == Stage::Waiting)
    return FERRY_PENDING;
  if (Progress == Stage::Queued) {
    if (CUresult Result = Timer->Device->Primary.run([&] { return measure(*Timer); }))
      return Result == CUDA_ERROR_NOT_READY ? FERRY_PENDING : explain(Result, "read a timer");
    Timer->Begin += timeBeforeKernel(*Timer);
    Timer->Progress.store(Stage::Read, std::memory_order_release);
  }
  *Begin = Timer->Begin;
  *End = Timer->End;
  return FERRY_OK;
}

} // namespace

CUresult DeviceClock::place(ferry_timer &Timer, uint64_t Duration) {
  std::lock_guard Guard(Lock);
  bool IsFirst = !Anchor;
  int64_t Age = 0;
  if (CUresult Result = IsFirst ? Driver.cuEventCreate(&Anchor, CU_EVENT_DEFAULT)
                                : nanosecondsBetween(Anchor, Timer.Before, Age))
    return Result;

  auto Earliest = static_cast<int64_t>(Timer.QueuedAt);
  auto Latest = static_cast<int64_t>(monotonicNanoseconds() - Duration);
  int64_t Begin = std::max(std::min(AnchorTime + Age, Latest), Earliest);
  if (IsFirst || Age > OldestAnchor) {
    // A delay that drift can explain is taken for drift, so that none builds up.
    if (Begin - Earliest < Age / DriftDivisor)
      Begin = Earliest;
    std::swap(Anchor, Timer.Before);
    Age = 0;
  }
  AnchorTime = Begin - Age;
  Timer.Begin = Begin;
  Timer.End = Begin + Duration;
  return CUDA_SUCCESS;
}

void DeviceClock::release(const Context &Primary) {
  if (Anchor)
    call(Primary, Driver.cuEventDestroy_v2, Anchor);
}

void addTimerFunctions(ferry_plugin &Table) {
  Table.createTimer = createTimer;
  Table.destroyTimer = destroyTimer;
  Table.timeNext = timeNext;
  Table.readTimer = readTimer;
}

} // namespace ferry::plugins::cuda
