/// \file
/// The copies behind omp_target_memcpy and its kin, for other routines to make in their own name.
#ifndef FERRY_API_COPIES_H
#define FERRY_API_COPIES_H

#include "libomptarget/process/Tracing.h"

namespace ferry {

/// Neither pointer is null. Devices go by OpenMP's numbers. A failure stops the program.
void copyOrStop(const Routine &Call, void *To, int ToDevice, const void *From, int FromDevice,
                size_t Size);

/// As omp_target_memcpy.
int copyBytes(const Routine &Call, void *To, const void *From, size_t Size, size_t ToOffset,
              size_t FromOffset, int ToDevice, int FromDevice);

/// As omp_target_memcpy_rect.
int copyRectangle(const Routine &Call, void *To, const void *From, size_t ElementSize, int Rank,
                  const size_t *Volume, const size_t *ToOffsets, const size_t *FromOffsets,
                  const size_t *ToDimensions, const size_t *FromDimensions, int ToDevice,
                  int FromDevice);

} // namespace ferry

#endif // FERRY_API_COPIES_H
