/// \file
/// Tells the stream of the program's transfers, whatever copies the driver is given for them.
#ifndef FERRY_DEVICE_COPYTRACER_H
#define FERRY_DEVICE_COPYTRACER_H

#include "libomptarget/device/Queue.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <span>

namespace ferry {

/// A range that the program moves.
struct Move {
  const trace::Label *Name;
  uintptr_t Host;
  uintptr_t Device;
  size_t Size;
  bool Continues = false; ///< It belongs to the same item as the one before, and to its event.
  bool IsCarried = false;
  bool HasGaps = false; ///< Size is spread over longer ranges, so it cannot be hashed.
};

/// Runs Copy, which moves the ranges through the queue and waits for them, and sends an event like
/// Pattern for each item. Each gets its share of the device's time for the copies that held it, and
/// a like share of the host's. Sinks see the first item begin before Copy, and all else after it.
llvm::Error traceCopies(Queue &Through, const trace::Event &Pattern, std::span<const Move> Moves,
                        llvm::function_ref<llvm::Error()> Copy);

} // namespace ferry

#endif // FERRY_DEVICE_COPYTRACER_H
