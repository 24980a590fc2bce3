#include "plugins/level_zero/Queue.h"

#include "base/Sized.h"

#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <shared_mutex>
#include <span>
#include <thread>

using namespace ferry::plugins::ze;
using namespace std::chrono_literals;

namespace {

/// Below this, handing over to another engine is taken to cost more than the copy.
constexpr size_t CopyEngineBytes = 64 << 10;
/// A queue that is not waited for looks for steps that have ended whenever it has this many more.
constexpr size_t StepsPerSweep = 128;
constexpr uint32_t PollsPerHealthCheck = 1024;

constexpr std::chrono::nanoseconds SpinTime = 5ms;
/// A sleep lasts this fraction of the wait so far, which bounds the share lost by waking late.
constexpr int SleepDivisor = 128;
constexpr std::chrono::nanoseconds LongestSleep = 10ms;
/// How long a kernel that has trapped gets to end, so that what it printed comes out.
constexpr std::chrono::nanoseconds FaultPatience = 1s;

std::shared_mutex EndsLock;
std::mutex QueuesLock;
auto &Queues = *new std::vector<ferry_queue *>;

/// Intel's driver may flush caches for the host only in a wait, so one follows a successful query.
ze_result_t query(const Mark &Done) {
  ze_result_t Result = Api.zeEventQueryStatus(Done.handle());
  return Result == ZE_RESULT_SUCCESS ? Api.zeEventHostSynchronize(Done.handle(), UINT64_MAX)
                                     : Result;
}

/// The driver's wait spins, so it serves only at first. It also looks for a hung GPU only in a
/// long call, so the device is asked. Returns ZE_RESULT_NOT_READY only after a kernel's fault.
ze_result_t await(const ferry_device &Device, const Mark &Done) {
  auto Began = std::chrono::steady_clock::now();
  ze_result_t Result = Api.zeEventHostSynchronize(Done.handle(), SpinTime.count());
  while (Result == ZE_RESULT_NOT_READY) {
    if (Device.hasFaulted())
      return Api.zeEventHostSynchronize(Done.handle(), FaultPatience.count());
    if (ze_result_t Health = Api.zeDeviceGetStatus(Device.Target.Handle))
      return Health;
    std::this_thread::sleep_for(
        std::min((std::chrono::steady_clock::now() - Began) / SleepDivisor, LongestSleep));
    Result = query(Done);
  }
  return Result;
}

ferry_status checkWait(const ferry_device &Device, ze_result_t Result) {
  if (ferry_status Status = Device.checkFault())
    return Status;
  return check(Result, "wait for the GPU");
}

} // namespace

ferry_status ferry_event::wait() {
  Mark Done = get();
  return Done ? checkWait(Device, await(Device, Done)) : FERRY_OK;
}

void ferry_timer::clear() {
  set({});
  Times.reset();
}

ferry_status ferry_timer::read(uint64_t &Begin, uint64_t &End) {
  if (Times) {
    std::tie(Begin, End) = *Times;
    return FERRY_OK;
  }
  Mark Done = get();
  if (!Done)
    return FERRY_PENDING;
  ze_kernel_timestamp_result_t Stamps{};
  ze_result_t Result = Api.zeEventQueryKernelTimestamp(Done.handle(), &Stamps);
  if (Result == ZE_RESULT_NOT_READY)
    return FERRY_PENDING;
  if (Result == ZE_RESULT_SUCCESS)
    Result = Device.Time.convert(Stamps.global, Begin, End);
  if (Result == ZE_RESULT_SUCCESS)
    Times = {Begin, End};
  return check(Result, "read a timer");
}

ferry_queue::ferry_queue(ferry_device &Device) : Device(Device) {
  const std::lock_guard Guard(QueuesLock);
  Queues.push_back(this);
}

void ferry_queue::awaitKernels() {
  // Marks must not outlive their devices, so no queue ends meanwhile.
  const std::shared_lock NoEnds(EndsLock);
  std::vector<std::pair<const ferry_device *, Mark>> Running;
  {
    const std::lock_guard Guard(QueuesLock);
    for (ferry_queue *Each : Queues)
      if (Mark Done = Each->LastKernel.get())
        Running.emplace_back(&Each->Device, std::move(Done));
  }
  for (const auto &[Device, Done] : Running)
    await(*Device, Done);
}

ferry_queue::~ferry_queue() {
  const bool IsIdle = drain();
  {
    const std::lock_guard NoWaits(EndsLock);
    const std::lock_guard Guard(QueuesLock);
    std::erase(Queues, this);
  }
  if (IsIdle)
    return;
  std::ignore = Compute.release();
  std::ignore = Copies.release();
  for (Step &Each : Steps) {
    Each.Done.abandon();
    Each.Awaited.abandon();
  }
}

bool ferry_queue::drain() {
  if (wait() != FERRY_OK)
    wait();
  return Steps.empty();
}

ferry_status ferry_queue::open() { return openList(Compute, Device.Target.ComputeGroup); }

ferry_status ferry_queue::openList(List &Into, uint32_t Group) {
  // All queues use a group's first engine: further compute engines divide the tile's cores.
  ze_command_queue_desc_t Wanted{.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                 .ordinal = Group,
                                 .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS,
                                 .priority = ZE_COMMAND_QUEUE_PRIORITY_NORMAL};
  ze_result_t Result = create(Into, Api.zeCommandListCreateImmediate, Device.Context.get(),
                              Device.Target.Handle, &Wanted);
  // A new list is open, but this check of the validation layer believes that only after a reset.
  if (Result == ZE_RESULT_SUCCESS && std::getenv("ZE_ENABLE_HANDLE_LIFETIME"))
    Result = Api.zeCommandListReset(Into.get());
  return check(Result, "create a command list");
}

/// Command takes the event to signal, and the number and the array of those to wait for.
template <typename Function>
ferry_status ferry_queue::append(const char *Action, Step Next, Function Command) {
  if (!Next.Done)
    if (ze_result_t Result = Device.PlainMarks.take(Next.Done))
      return explain(Result, "create an event");
  std::array<ze_event_handle_t, 2> Waits{};
  uint32_t Count = 0;
  if (!Steps.empty())
    Waits[Count++] = Steps.back().Done.handle();
  if (Next.Awaited)
    Waits[Count++] = Next.Awaited.handle();
  if (ze_result_t Result = Command(Next.Done.handle(), Count, Count ? Waits.data() : nullptr))
    return explain(Result, Action);
  Steps.push_back(std::move(Next));
  if (Steps.size() % StepsPerSweep == 0)
    retireOldSteps();
  return FERRY_OK;
}

/// Appends a copy, a fill or a launch.
template <typename Function>
ferry_status ferry_queue::operate(const char *Action, bool Prints, Function Command) {
  ferry_timer *Timer = std::exchange(NextTimer, nullptr);
  if (ferry_status Status = coverForeignWork())
    return Status;
  Step Next{.Prints = Prints};
  if (Timer)
    if (ze_result_t Result = Device.TimedMarks.take(Next.Done))
      return explain(Result, "create a timer's event");
  if (ferry_status Status = append(Action, std::move(Next), Command))
    return Status;
  if (Timer)
    Timer->set(Steps.back().Done);
  return FERRY_OK;
}

ferry_status ferry_queue::copy(ferry_direction Direction, void *Destination, const void *Source,
                               size_t Size) {
  if (Size == 0)
    return fill(Destination, 0, 0);
  std::optional<uint32_t> Group = Device.Target.CopyGroup;
  // Within a device, the cores copy faster than a copy engine does.
  bool UsesEngine =
      Group && Size >= CopyEngineBytes && Direction != FERRY_WITHIN_DEVICE && !IsExposed;
  if (UsesEngine && !Copies)
    if (ferry_status Status = openList(Copies, *Group)) {
      forgetTimer();
      return Status;
    }
  return operate("copy memory", false, [&](auto... Events) {
    return Api.zeCommandListAppendMemoryCopy((UsesEngine ? Copies : Compute).get(), Destination,
                                             Source, Size, Events...);
  });
}

ferry_status ferry_queue::fill(void *Destination, uint8_t Byte, size_t Size) {
  if (Size == 0 && !NextTimer)
    return FERRY_OK;
  return operate("fill memory", false, [&](auto... Events) {
    if (Size == 0) // The timer still needs an operation.
      return Api.zeCommandListAppendBarrier(Compute.get(), Events...);
    return Api.zeCommandListAppendMemoryFill(Compute.get(), Destination, &Byte, sizeof Byte, Size,
                                             Events...);
  });
}

ferry_status ferry_queue::launch(ze_kernel_handle_t Kernel, ze_group_count_t Teams, bool Prints) {
  const ferry_status Status = operate("launch the kernel", Prints, [&](auto... Events) {
    return Api.zeCommandListAppendLaunchKernel(Compute.get(), Kernel, &Teams, Events...);
  });
  if (Status == FERRY_OK)
    LastKernel.set(Steps.back().Done);
  return Status;
}

/// Only a barrier that names no event follows all the earlier commands of its list.
ferry_status ferry_queue::coverForeignWork() {
  if (!IsExposed)
    return FERRY_OK;
  return append("order the program's commands", {}, [&](ze_event_handle_t Done, auto...) {
    return Api.zeCommandListAppendBarrier(Compute.get(), Done, 0, nullptr);
  });
}

ferry_status ferry_queue::record(ferry_event &Event) {
  if (ferry_status Status = coverForeignWork())
    return Status;
  // A mark must not outlive the device that made it.
  if (&Event.Device != &Device) {
    Event.set({});
    return wait();
  }
  Event.set(Steps.empty() ? Mark() : Steps.back().Done);
  return FERRY_OK;
}

ferry_status ferry_queue::runAfter(ferry_event &Event) {
  // A device sees only the events of its own pools.
  if (&Event.Device != &Device)
    return Event.wait();
  Mark Awaited = Event.get();
  if (!Awaited)
    return FERRY_OK;
  return append("order two queues", {.Awaited = std::move(Awaited)}, [&](auto... Events) {
    return Api.zeCommandListAppendBarrier(Compute.get(), Events...);
  });
}

void ferry_queue::timeNext(ferry_timer &Timer) {
  Timer.clear();
  NextTimer = &Timer;
}

ferry_status ferry_queue::expose(ferry_native_handles *Handles) {
  constexpr int32_t LevelZeroRuntime = 6, Intel = 8;
  // From here on a barrier must cover all of the queue's work, which is so only within one list.
  if (!IsExposed)
    if (ferry_status Status = wait())
      return Status;
  IsExposed = true;
  ferry::fillSized(Handles, {.RuntimeId = LevelZeroRuntime,
                             .VendorId = Intel,
                             .RuntimeName = "level_zero",
                             .VendorName = "intel",
                             .Device = Device.Index,
                             .Context = Device.Context.get(),
                             .Queue = Compute.get(),
                             .ContextType = "ze_context_handle_t",
                             .QueueType = "ze_command_list_handle_t",
                             .Platform = Device.Target.Driver,
                             .DeviceHandle = Device.Target.Handle,
                             .PlatformType = "ze_driver_handle_t",
                             .DeviceType = "ze_device_handle_t"});
  return FERRY_OK;
}

/// Forgets the first Count steps. The driver prints a kernel's text when the host waits on the
/// kernel's own event.
void ferry_queue::retire(size_t Count) {
  bool HasPrinted = false;
  for (const Step &Each : std::span(Steps).first(Count))
    if (Each.Prints) {
      Api.zeEventHostSynchronize(Each.Done.handle(), 0);
      HasPrinted = true;
    }
  if (HasPrinted)
    std::fflush(stdout);
  Steps.erase(Steps.begin(), Steps.begin() + Count);
  if (Steps.empty())
    LastKernel.set({});
}

/// The device reads a step's event until the next step, which waits for it, has ended too.
void ferry_queue::retireOldSteps() {
  size_t Count = 0;
  while (Count + 1 < Steps.size() &&
         Api.zeEventQueryStatus(Steps[Count + 1].Done.handle()) == ZE_RESULT_SUCCESS)
    ++Count;
  retire(Count);
}

ferry_status ferry_queue::finish(ze_result_t Result) {
  PendingPolls = 0;
  // Otherwise the steps may still be running, and keep their events.
  if (Result == ZE_RESULT_SUCCESS || Result == ZE_RESULT_ERROR_DEVICE_LOST)
    retire(Steps.size());
  return checkWait(Device, Result);
}

/// Applies Reach to the last step, and first to each that prints, so that their text is in order.
template <typename Function> ze_result_t ferry_queue::reachEnd(Function Reach) {
  for (const Step &Each : Steps)
    if (Each.Prints || &Each == &Steps.back())
      if (ze_result_t Result = Reach(Each.Done))
        return Result;
  return ZE_RESULT_SUCCESS;
}

ferry_status ferry_queue::wait() {
  if (ferry_status Status = coverForeignWork())
    return Status;
  if (Steps.empty())
    return FERRY_OK;
  return finish(reachEnd([&](const Mark &Done) { return await(Device, Done); }));
}

ferry_status ferry_queue::poll() {
  // With a new barrier at each poll, the queue would never be found empty.
  if (PendingPolls == 0)
    if (ferry_status Status = coverForeignWork())
      return Status;
  if (Steps.empty())
    return FERRY_OK;
  ze_result_t Result = reachEnd(query);
  if (Result != ZE_RESULT_NOT_READY)
    return finish(Result);
  if (Device.hasFaulted())
    return wait();
  if (++PendingPolls % PollsPerHealthCheck == 0)
    if (ze_result_t Health = Api.zeDeviceGetStatus(Device.Target.Handle))
      return finish(Health);
  return FERRY_PENDING;
}
