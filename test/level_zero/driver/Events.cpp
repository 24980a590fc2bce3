#include "test/level_zero/driver/Events.h"

#include <algorithm>
#include <utility>

struct _ze_event_pool_handle_t {
  ze_device_handle_t Device;
  ze_event_pool_flags_t Flags;
  std::vector<bool> IsTaken;
};

namespace ferry::test::ze {
namespace {

ze_result_t createPool(ze_context_handle_t, const ze_event_pool_desc_t *Wanted, uint32_t Count,
                       ze_device_handle_t *Devices, ze_event_pool_handle_t *Out) {
  if (Count != 1 || !(Wanted->flags & ZE_EVENT_POOL_FLAG_HOST_VISIBLE))
    return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
  *Out = new _ze_event_pool_handle_t{*Devices, Wanted->flags, std::vector<bool>(Wanted->count)};
  return ZE_RESULT_SUCCESS;
}

ze_result_t destroyPool(ze_event_pool_handle_t Pool) {
  require(std::ranges::count(Pool->IsTaken, true) == 0, "a pool was destroyed before its events");
  return destroy(Pool);
}

ze_result_t createEvent(ze_event_pool_handle_t Pool, const ze_event_desc_t *Wanted,
                        ze_event_handle_t *Out) {
  std::lock_guard Guard(schedule().Lock);
  require(Wanted->index < Pool->IsTaken.size() && !Pool->IsTaken[Wanted->index],
          "an event's index is taken or outside its pool");
  Pool->IsTaken[Wanted->index] = true;
  *Out = new _ze_event_handle_t{Pool, Wanted->index};
  return ZE_RESULT_SUCCESS;
}

ze_result_t resetEvent(ze_event_handle_t Event) {
  std::lock_guard Guard(schedule().Lock);
  if (IsLost)
    return ZE_RESULT_ERROR_DEVICE_LOST;
  require(Event->Users == 0, "an event was reset or destroyed while a command still names it");
  *Event = {Event->Pool, Event->Index};
  return ZE_RESULT_SUCCESS;
}

ze_result_t destroyEvent(ze_event_handle_t Event) {
  resetEvent(Event);
  std::lock_guard Guard(schedule().Lock);
  Event->Pool->IsTaken[Event->Index] = false;
  // On a lost device a list may still name it.
  return IsLost ? ZE_RESULT_SUCCESS : destroy(Event);
}

/// Like Intel's driver, this does not notice that the device is lost.
ze_result_t queryEvent(ze_event_handle_t Event) {
  std::lock_guard Guard(schedule().Lock);
  return Event->IsSignalled ? ZE_RESULT_SUCCESS : ZE_RESULT_NOT_READY;
}

ze_result_t awaitEvent(ze_event_handle_t Event, uint64_t Nanoseconds) {
  constexpr uint64_t Forever = uint64_t{1} << 60;
  std::unique_lock Guard(schedule().Lock);
  if (!schedule().Changed.wait_for(Guard, std::chrono::nanoseconds(std::min(Nanoseconds, Forever)),
                                   [&] { return Event->IsSignalled; }))
    return ZE_RESULT_NOT_READY;
  std::fputs(std::exchange(Event->Output, {}).c_str(), stdout);
  return ZE_RESULT_SUCCESS;
}

ze_result_t queryTimestamp(ze_event_handle_t Event, ze_kernel_timestamp_result_t *Times) {
  require(Event->Pool->Flags & ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP, "the event keeps no times");
  if (ze_result_t Result = queryEvent(Event))
    return Result;
  *Times = {Event->Times, Event->Times};
  return ZE_RESULT_SUCCESS;
}

} // namespace

Schedule &schedule() {
  static auto &Only = *new Schedule;
  return Only;
}

ze_device_handle_t deviceOf(ze_event_handle_t Event) { return Event->Pool->Device; }

void addEvents(ze_dditable_t &Tables) {
  ZE_ENTRY(EventPool, Create, createPool);
  ZE_ENTRY(EventPool, Destroy, destroyPool);
  ZE_ENTRY(Event, Create, createEvent);
  ZE_ENTRY(Event, Destroy, destroyEvent);
  ZE_ENTRY(Event, HostReset, resetEvent);
  ZE_ENTRY(Event, QueryStatus, queryEvent);
  ZE_ENTRY(Event, HostSynchronize, awaitEvent);
  ZE_ENTRY(Event, QueryKernelTimestamp, queryTimestamp);
}

} // namespace ferry::test::ze
