/// \file
/// The descriptors of Fortran's arrays in data constructs. Each region brings its own, so one
/// matters only if it is present: in `declare target`, or as a component of something that is
/// mapped.
#ifndef FERRY_LIBOMPTARGET_MAPPING_DESCRIPTORS_H
#define FERRY_LIBOMPTARGET_MAPPING_DESCRIPTORS_H

#include "libomptarget/mapping/Mapping.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <vector>

namespace ferry {

/// Leaves only the data of each other one.
void dropAbsentDescriptors(std::vector<MapItem> &Items,
                           llvm::function_ref<bool(uintptr_t)> IsPresent);

} // namespace ferry

#endif // FERRY_LIBOMPTARGET_MAPPING_DESCRIPTORS_H
