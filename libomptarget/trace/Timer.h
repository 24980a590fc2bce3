/// \file
/// The devices' timers, which each thread keeps for reuse. A timer that fails costs only its time.
#ifndef FERRY_TRACE_TIMER_H
#define FERRY_TRACE_TIMER_H

#include "libomptarget/trace/Event.h"

#include <optional>

namespace ferry::trace {

/// False in a build that serves to measure what the tests for tracing cost.
#ifdef FERRY_WITHOUT_TRACING
inline constexpr bool IsBuiltIn = false;
#else
inline constexpr bool IsBuiltIn = true;
#endif

struct Timer {
  const ferry_plugin *Driver = nullptr;
  ferry_device *Device = nullptr;
  ferry_timer *Handle = nullptr;

  explicit operator bool() const { return Handle != nullptr; }
};

/// Times the next operation on Queue. The result is empty if no sink needs device times, or the
/// device cannot give them.
Timer timeNext(const ferry_plugin &Driver, ferry_device *Device, ferry_queue *Queue);

/// Nothing while the operation runs. Otherwise its time, all 0 after a failure; Clock, which this
/// thread started, is then used up.
std::optional<Interval> readTimer(const Timer &Clock);

/// Records what is waiting for timers, and destroys those of a device that is about to close.
void closeTimers(ferry_device *Device);

} // namespace ferry::trace

#endif // FERRY_TRACE_TIMER_H
