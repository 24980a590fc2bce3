/// \file
/// Where the exported functions meet the stream of events.
#ifndef FERRY_PROCESS_TRACING_H
#define FERRY_PROCESS_TRACING_H

#include "abi/ClangAbi.h"
#include "libomptarget/support/Activity.h"
#include "libomptarget/trace/Stream.h"

namespace ferry {

/// Switches on the views that the settings and tools ask for. Only the first call counts.
void startTracing();

/// A call from the program, for a construct.
struct Caller {
  const clang::Location *Where;
  const void *CodeAddress = nullptr;
  bool IsNowait = false;
  bool IsScope = false; ///< It begins or ends a `target data`.
};

/// A new event of the construct. RegionId may be null; its kernel's name stands in for a location
/// that the program lacks.
trace::Event constructEvent(trace::Kind What, const Caller &From, const trace::DeviceFacts *Device,
                            const void *RegionId);

/// Says that a region which was meant for a device runs on the host. Device may be null.
void traceFallback(const Caller &From, const trace::DeviceFacts *Device, const void *RegionId,
                   std::string Why);

/// A call from the program, of a routine such as omp_target_alloc.
struct Routine {
  const char *Name; ///< Lasts for ever.
  const void *CodeAddress;
};
#define FERRY_THIS_ROUTINE (::ferry::Routine{__func__, __builtin_return_address(0)})

/// While it lives, the thread is AtWork, and its events come from this routine, or from the one
/// that has called it. Asks trace::isOn itself, so make it after the device has been chosen.
class RoutineScope {
public:
  explicit RoutineScope(const Routine &Called);

private:
  AtWork Busy;
  std::optional<trace::Event> Call;
  std::optional<trace::Scope> Within;
};

} // namespace ferry

#endif // FERRY_PROCESS_TRACING_H
