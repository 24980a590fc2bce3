/// \file
/// Gets native code for an image: from the image itself, from the disk cache, or from the driver's
/// compiler, in that order.
#ifndef FERRY_PLUGINS_LEVEL_ZERO_BUILD_H
#define FERRY_PLUGINS_LEVEL_ZERO_BUILD_H

#include "plugins/level_zero/Device.h"
#include "plugins/level_zero/Image.h"

namespace ferry::plugins::ze {

using ModuleHandle = Owned<ze_module_handle_t, &LoaderFunctions::zeModuleDestroy>;

/// Holds no lock, so devices build in parallel. A failure quotes the compiler's log.
ferry_status buildModule(const ferry_device &Device, const Image &Code, ModuleHandle &Into);

} // namespace ferry::plugins::ze

#endif // FERRY_PLUGINS_LEVEL_ZERO_BUILD_H
