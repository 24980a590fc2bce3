/// \file
/// Moves the program's own memory to and from a GPU, by the fastest way that is safe.
#ifndef FERRY_DEVICE_TRANSFERS_H
#define FERRY_DEVICE_TRANSFERS_H

#include "libomptarget/device/Pins.h"
#include "libomptarget/device/Ring.h"
#include "libomptarget/device/StagingBlock.h"

#include <vector>

namespace ferry {

class Queue;

/// One queue's copies. Pinned parts of a range move directly, short ones through one staging block,
/// and long ones through a ring.
class Transfers {
public:
  explicit Transfers(Queue &Owner) : Owner(Owner), Long(Owner) {}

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

  llvm::Error awaitDownloadsInto(HostRange Range);
  llvm::Error copyPinned(ferry_direction Direction, void *Destination, const void *Source,
                         Pins::Segment &Part);
  llvm::Error downloadUnpinned(std::byte *Destination, const std::byte *Source, size_t Size);

  Queue &Owner;
  std::vector<Download> Downloads; ///< Not done yet, in order.
  std::vector<std::shared_ptr<Pins::Pin>> PinsInUse;
  Ring Long;
};

} // namespace ferry

#endif // FERRY_DEVICE_TRANSFERS_H
