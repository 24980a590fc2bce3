/// \file
/// Pins of the program's own memory. A pin outlives a `free`, and then misleads the driver, also in
/// the program's own calls. So there is none unless the program asks, and only while it must keep
/// the memory.
#ifndef FERRY_LIBOMPTARGET_DEVICE_PINS_H
#define FERRY_LIBOMPTARGET_DEVICE_PINS_H

#include "libomptarget/device/HostRange.h"
#include "libomptarget/device/Process.h"
#include "libomptarget/plugin/Plugin.h"

#include <map>
#include <memory>
#include <mutex>

namespace ferry {

/// Any thread may call any function. Lock order: this, the hold on forks, the driver's own locks.
class Pins {
public:
  /// Shorter ranges are not worth a pin, or a search for one.
  static constexpr size_t MinBytes = 256 << 10;

  struct Pin;
  /// A part of a transfer that one driver call can move.
  struct Segment {
    HostRange Range;
    bool IsPinned = false;    ///< Otherwise the driver must not see these addresses.
    std::shared_ptr<Pin> Use; ///< Null also where the program has pinned the memory itself.
  };

  /// All devices share them, since a page can be pinned only once.
  static Pins &all();

  /// Pins Range, if it is long enough and the driver agrees, until unlock is given the same Key.
  void lock(const Plugin &Driver, ferry_device *Device, uintptr_t Key, HostRange Range);
  void unlock(uintptr_t Key);

  /// The start of Range, up to the first edge of a pin, which a copy must not cross.
  Segment firstSegment(const Plugin &Driver, ferry_device *Device, HostRange Range);

private:
  struct Extent {
    uintptr_t Begin;
    std::weak_ptr<Pin> Held; ///< Expired while it is being removed, or if that has failed.
  };

  std::mutex Mutex;
  ForkTracker Forks;
  std::map<uintptr_t, Extent> ByEnd; ///< They never overlap.
  std::map<uintptr_t, std::shared_ptr<Pin>> ByKey;
};

} // namespace ferry

#endif // FERRY_LIBOMPTARGET_DEVICE_PINS_H
