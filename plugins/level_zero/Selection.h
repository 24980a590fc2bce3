/// \file
/// Which cards and tiles are offered as devices.
#ifndef FERRY_PLUGINS_LEVEL_ZERO_SELECTION_H
#define FERRY_PLUGINS_LEVEL_ZERO_SELECTION_H

#include "plugins/level_zero/Gpu.h"

namespace ferry::plugins::ze {

/// Applies ONEAPI_DEVICE_SELECTOR and LIBOMPTARGET_DEVICES to the drivers' GPUs, which have been
/// through ZE_FLAT_DEVICE_HIERARCHY and ZE_AFFINITY_MASK already. Keeps the drivers' order.
/// FERRY_NOT_FOUND if none is left.
ferry_status selectGpus(std::vector<Gpu> &Selected);

} // namespace ferry::plugins::ze

#endif // FERRY_PLUGINS_LEVEL_ZERO_SELECTION_H
