/// \file
/// What omp_target_associate_ptr and acc_map_data share, and their opposites.
#ifndef FERRY_API_ASSOCIATION_H
#define FERRY_API_ASSOCIATION_H

#include "libomptarget/process/Tracing.h"
#include "libomptarget/runtime/OffloadDevice.h"

namespace ferry {

/// An error changes nothing, and names what is in the way.
llvm::Error associate(const Routine &Call, OffloadDevice &Target, const void *Host,
                      const void *OnDevice, size_t Size);
llvm::Error disassociate(const Routine &Call, OffloadDevice &Target, const void *Host);

} // namespace ferry

#endif // FERRY_API_ASSOCIATION_H
