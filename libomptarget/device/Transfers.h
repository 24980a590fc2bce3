/// \file
/// Moves the program's own memory to and from a GPU, by the fastest way that is safe.
#ifndef FERRY_DEVICE_TRANSFERS_H
#define FERRY_DEVICE_TRANSFERS_H

#include "libomptarget/device/Event.h"
#include "libomptarget/device/PinCache.h"
#include "libomptarget/device/StagingBlock.h"

#include <vector>

namespace ferry {

class Queue;

/// One queue's copies. Pinned parts of a range move directly, short ones through one staging block,
/// and long ones through a ring of blocks that host and device work on at once. The driver never
/// sees pageable memory, where it is slow and could meet a stale pin or the edge of a pin.
class Transfers {
public:
  explicit Transfers(Queue &Owner) : Owner(Owner) {}

  /// Direction is FERRY_TO_DEVICE or FERRY_TO_HOST.
  llvm::Error copy(ferry_direction Direction, std::byte *Destination, const std::byte *Source,
                   size_t Size);
  /// Has read Source on return.
  llvm::Error uploadUnpinned(std::byte *Destination, const std::byte *Source, size_t Size);

  /// The queue has run empty: delivers the staged downloads if it Succeeded, and frees the pins.
  void finish(bool Succeeded);

private:
  struct Download {
    HostRange Destination;
    StagingBlock Staged; ///< Empty if the device writes to Destination itself.
  };
  struct Ring;

  llvm::SmallVector<Segment, 3> plan(HostRange Range);
  llvm::Error awaitDownloadsInto(HostRange Range);
  llvm::Error copyPinned(ferry_direction Direction, void *Destination, const void *Source,
                         Segment &Part);
  llvm::Error downloadUnpinned(std::byte *Destination, const std::byte *Source, size_t Size);
  llvm::Expected<Ring> makeRing(size_t Size);
  llvm::Error uploadThroughRing(std::byte *Destination, const std::byte *Source, size_t Size);
  llvm::Error downloadThroughRing(std::byte *Destination, const std::byte *Source, size_t Size);

  Queue &Owner;
  std::vector<Download> Downloads; ///< Not done yet, in order.
  std::vector<PinUse> PinsInUse;
  std::vector<Event> RingEvents;
};

} // namespace ferry

#endif // FERRY_DEVICE_TRANSFERS_H
