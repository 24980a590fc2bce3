/// \file
/// What `requires unified_shared_memory` changes in a construct, before it is planned.
#ifndef FERRY_RUNTIME_UNIFIEDMEMORY_H
#define FERRY_RUNTIME_UNIFIEDMEMORY_H

#include "libomptarget/mapping/Planning.h"

namespace ferry {

/// Empties the items that the device is to use in place, so that they map nothing and keep the
/// host's addresses. Those that have a device copy, or get one through `close`, stay as they are.
void shareHostStorage(const MappingTable &Table, Construct &Work);

} // namespace ferry

#endif // FERRY_RUNTIME_UNIFIEDMEMORY_H
