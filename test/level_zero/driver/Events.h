/// \file
/// Events, through which lists and the host wait for each other.
#ifndef FERRY_TEST_LEVEL_ZERO_DRIVER_EVENTS_H
#define FERRY_TEST_LEVEL_ZERO_DRIVER_EVENTS_H

#include "test/level_zero/driver/Driver.h"

#include <condition_variable>
#include <mutex>

struct _ze_event_handle_t {
  ze_event_pool_handle_t Pool;
  uint32_t Index;
  bool IsSignalled = false;
  bool IsPromised = false; ///< A command that will signal it has been appended.
  int Users = 0;           ///< Commands that name it and have not ended.
  ze_kernel_timestamp_data_t Times{};
  /// As with Intel's driver, a kernel's text comes out only when the host waits on its event.
  std::string Output;
};

namespace ferry::test::ze {

/// Guards all events and all lists.
struct Schedule {
  std::mutex Lock;
  std::condition_variable Changed;
};
Schedule &schedule();

ze_device_handle_t deviceOf(ze_event_handle_t Event);

} // namespace ferry::test::ze

#endif // FERRY_TEST_LEVEL_ZERO_DRIVER_EVENTS_H
