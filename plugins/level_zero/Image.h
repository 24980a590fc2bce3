/// \file
/// A program's image, taken apart and checked against a GPU without the driver.
#ifndef FERRY_PLUGINS_LEVEL_ZERO_IMAGE_H
#define FERRY_PLUGINS_LEVEL_ZERO_IMAGE_H

#include "abi/SpirvImage.h"
#include "plugins/level_zero/Gpu.h"

namespace ferry::plugins::ze {

/// Points into the image.
struct Image {
  std::string_view Spirv;
  std::vector<abi::SpirvRecord> Natives;
  bool Prints = false;
  bool CanFault = false; ///< It has the variable abi::FaultAddressName.
};

/// FERRY_UNSUPPORTED, with the reason, unless Target can run the image.
ferry_status readImage(const Gpu &Target, const void *Bytes, size_t Size, Image &Into);

} // namespace ferry::plugins::ze

#endif // FERRY_PLUGINS_LEVEL_ZERO_IMAGE_H
