/// \file
/// What a cubin needs from the GPU and the driver.
#ifndef FERRY_PLUGINS_CUDA_CUBIN_H
#define FERRY_PLUGINS_CUDA_CUBIN_H

#include "ferry/plugin.h"

namespace ferry::plugins::cuda {

/// As `rateImage`, for a GPU whose architecture is sm_<DeviceSm>.
ferry_status rateCubin(const void *Image, size_t Size, int DeviceSm, int DriverVersion,
                       int32_t *Rank);

/// Whether the cubin's kernels can write to the driver's printf buffer.
bool cubinPrints(const void *Image, size_t Size);

} // namespace ferry::plugins::cuda

#endif // FERRY_PLUGINS_CUDA_CUBIN_H
