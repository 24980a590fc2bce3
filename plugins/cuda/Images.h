/// \file
/// What an image needs from the GPU and the driver.
#ifndef FERRY_PLUGINS_CUDA_IMAGES_H
#define FERRY_PLUGINS_CUDA_IMAGES_H

#include "ferry/plugin.h"

#include <string_view>

namespace ferry::plugins::cuda {

struct Platform {
  int Sm;            ///< 90 for sm_90.
  int DriverVersion; ///< 1000 * major + 10 * minor.
};

/// As `rateImage`. Any cubin that runs beats any PTX, which beats bitcode; then the newest wins.
ferry_status rate(std::string_view Image, Platform Gpu, int32_t *Rank);

/// Whether the kernels of a cubin or of PTX can write to the driver's printf buffer.
bool prints(std::string_view Image);

} // namespace ferry::plugins::cuda

#endif // FERRY_PLUGINS_CUDA_IMAGES_H
