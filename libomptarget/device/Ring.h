/// \file
/// A long copy of pageable memory, through pinned memory that host and device work on at once.
#ifndef FERRY_LIBOMPTARGET_DEVICE_RING_H
#define FERRY_LIBOMPTARGET_DEVICE_RING_H

#include "libomptarget/device/Event.h"

#include <vector>

namespace ferry {

class Queue;

class Ring {
public:
  explicit Ring(Queue &Owner) : Owner(Owner) {}

  /// Direction is FERRY_TO_DEVICE or FERRY_TO_HOST. The data has arrived on return.
  llvm::Error copy(ferry_direction Direction, std::byte *Destination, const std::byte *Source,
                   size_t Size);

private:
  Queue &Owner;
  std::vector<Event> Events; ///< One for each of the device's copies that may be under way.
};

} // namespace ferry

#endif // FERRY_LIBOMPTARGET_DEVICE_RING_H
