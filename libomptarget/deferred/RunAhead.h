/// \file
/// Lets a thread go on while the kernels of its regions without `nowait` run.
/// compiler/host/RunAhead.h says where it must catch up with them.
#ifndef FERRY_LIBOMPTARGET_DEFERRED_RUNAHEAD_H
#define FERRY_LIBOMPTARGET_DEFERRED_RUNAHEAD_H

#include "libomptarget/deferred/Flight.h"

namespace ferry::ahead {

/// The flight through which to launch this region, or null if the thread has caught up and must
/// wait for it as usual. Call `settle` afterwards.
Flight *flightFor(OffloadDevice &Target, const void *RegionId, const clang::Location *Where);
void settle(const void *RegionId);

/// Catches up if a device could reach that byte.
void touch(const void *Address);
void catchUp();

} // namespace ferry::ahead

#endif // FERRY_LIBOMPTARGET_DEFERRED_RUNAHEAD_H
