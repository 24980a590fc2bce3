/// \file
/// The copy behind omp_target_memcpy, for routines that have no way to return an error.
#ifndef FERRY_API_COPIES_H
#define FERRY_API_COPIES_H

#include "libomptarget/api/Tracing.h"

namespace ferry {

/// Neither pointer is null. Devices go by OpenMP's numbers. A failure stops the program.
void copyOrStop(const Routine &Call, void *To, int ToDevice, const void *From, int FromDevice,
                size_t Size);

} // namespace ferry

#endif // FERRY_API_COPIES_H
