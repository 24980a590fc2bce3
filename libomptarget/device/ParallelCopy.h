/// \file
/// memcpy on several threads, because one thread cannot keep a GPU's link busy.
#ifndef FERRY_DEVICE_PARALLELCOPY_H
#define FERRY_DEVICE_PARALLELCOPY_H

#include <cstddef>

namespace ferry {

/// As memcpy. The helper threads start with the first large copy, stay on the process's CPUs and
/// sleep when idle. The caller works alone while they serve another thread, and in a forked child.
void parallelCopy(void *Destination, const void *Source, size_t Size);

} // namespace ferry

#endif // FERRY_DEVICE_PARALLELCOPY_H
