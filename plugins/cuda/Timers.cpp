#include "plugins/cuda/Timers.h"

#include "base/Clock.h"
#include "plugins/cuda/Objects.h"

#include <algorithm>

namespace ferry::plugins::cuda {
namespace {

using Stage = ferry_timer::Stage;

/// In nanoseconds. No kernel is over this soon after it was queued, so the driver is not asked.
constexpr uint64_t QuickestKernel = 4'000;

ferry_status createTimer(ferry_device *Device, ferry_timer **Out) {
  *Out = new ferry_timer{.Device = Device};
  return FERRY_OK;
}

ferry_status destroyTimer(ferry_timer *Timer) {
  delete Timer;
  return FERRY_OK;
}

ferry_status timeNext(ferry_queue *Queue, ferry_timer *Timer) {
  return check(Queue->Timing.timeNext(*Timer), "start a timer");
}

/// An idle GPU passes the first event at once, and then has nothing to do until the driver has
/// queued the kernel. The limits are for calls that are held up, or that wait for their kernel.
uint64_t timeBeforeKernel(const ferry_timer &Timer) {
  constexpr uint64_t LongestCall = 6'000;
  if (Timer.Ran.Begin - Timer.QueuedAt > ClockDrift)
    return 0;
  return std::min({Timer.CallTime, LongestCall, (Timer.Ran.End - Timer.Ran.Begin) / 2});
}

bool hasPassed(Convoy &Group) {
  const Convoy::Stage Progress = Group.Progress.load(std::memory_order_acquire);
  if (Progress != Convoy::Stage::Full)
    return Progress == Convoy::Stage::Passed;
  if (Driver.cuEventQuery(Group.Last->Event) != CUDA_SUCCESS)
    return false;
  Group.Progress.store(Convoy::Stage::Passed, std::memory_order_release);
  return true;
}

CUresult measure(ferry_timer &Timer) {
  const auto Await = Timer.After->IsDue ? Driver.cuEventSynchronize : Driver.cuEventQuery;
  if (!Timer.Group || !hasPassed(*Timer.Group))
    if (CUresult Result = Await(Timer.After->Event))
      return Result;
  return Timer.Device->Clock.place(Timer.Before, *Timer.After, Timer.QueuedAt, Timer.Ran);
}

ferry_status readTimer(ferry_timer *Timer, uint64_t *Begin, uint64_t *End) {
  Stage Progress = Timer->Progress.load(std::memory_order_acquire);
  if (Progress == Stage::Waiting)
    return FERRY_PENDING;
  if (Progress == Stage::Queued) {
    if (CUresult Result = Timer->Device->Primary.run([&] { return measure(*Timer); }))
      return Result == CUDA_ERROR_NOT_READY ? FERRY_PENDING : explain(Result, "read a timer");
    Timer->Ran.Begin += timeBeforeKernel(*Timer);
    Timer->Before = Timer->After = nullptr;
    Timer->Group = nullptr;
    Timer->Progress.store(Stage::Read, std::memory_order_release);
  }
  *Begin = Timer->Ran.Begin;
  *End = Timer->Ran.End;
  return FERRY_OK;
}

} // namespace

CUresult QueueTiming::timeNext(ferry_timer &Timer) {
  const Context &Primary = Timer.Device->Primary;
  if (!EndMark)
    if (CUresult Result = call(Primary, Driver.cuEventCreate, &EndMark, CU_EVENT_DISABLE_TIMING))
      return Result;
  for (SharedStamp *Each : {&Timer.Before, &Timer.After})
    if (CUresult Result = Timer.Device->Clock.take(Primary, *Each))
      return Result;
  Timer.Progress.store(Stage::Waiting, std::memory_order_relaxed);
  Next = &Timer;
  return CUDA_SUCCESS;
}

CUresult QueueTiming::begin(ferry_timer &Timer, CUstream Stream, Operation What) {
  Timer.QueuedAt = monotonicNanoseconds();
  SharedStamp Earlier = std::move(KernelEnd);
  IsBehindKernel = What == Operation::Launch && Earlier &&
                   (Timer.QueuedAt - KernelQueuedAt < QuickestKernel ||
                    Driver.cuEventQuery(Earlier->Event) == CUDA_ERROR_NOT_READY);
  if (IsBehindKernel) {
    Timer.Before = std::move(Earlier);
    return CUDA_SUCCESS;
  }
  const CUresult Result = Driver.cuEventRecord(Timer.Before->Event, Stream);
  CalledAt = monotonicNanoseconds();
  return Result;
}

CUresult QueueTiming::end(ferry_timer &Timer, CUstream Stream, Operation What) {
  // A kernel behind another is most likely a step of a chain, for which nobody waits.
  const bool IsAlone = What == Operation::Launch && !IsBehindKernel;
  Timer.CallTime = IsAlone ? monotonicNanoseconds() - CalledAt : 0;
  IsEndMarked = IsAlone && Driver.cuEventRecord(EndMark, Stream) == CUDA_SUCCESS;
  if (CUresult Result = Driver.cuEventRecord(Timer.After->Event, Stream))
    return Result;
  if (What == Operation::Launch) {
    KernelEnd = Timer.After;
    KernelQueuedAt = monotonicNanoseconds();
  }
  if (IsBehindKernel)
    joinConvoy(Timer);
  Timer.Progress.store(Stage::Queued, std::memory_order_release);
  return CUDA_SUCCESS;
}

void QueueTiming::joinConvoy(ferry_timer &Timer) {
  if (!Filling)
    Filling = std::make_shared<Convoy>();
  Timer.Group = Filling;
  if (++Filling->Kernels < Convoy::Capacity)
    return;
  Filling->Last = Timer.After;
  std::exchange(Filling, nullptr)->Progress.store(Convoy::Stage::Full, std::memory_order_release);
}

void QueueTiming::release(const Context &Primary) {
  if (EndMark)
    call(Primary, Driver.cuEventDestroy_v2, EndMark);
}

void addTimerFunctions(ferry_plugin &Table) {
  Table.createTimer = createTimer;
  Table.destroyTimer = destroyTimer;
  Table.timeNext = timeNext;
  Table.readTimer = readTimer;
}

} // namespace ferry::plugins::cuda
