/// \file
/// Modules and their kernels.
#ifndef FERRY_TEST_LEVEL_ZERO_DRIVER_MODULES_H
#define FERRY_TEST_LEVEL_ZERO_DRIVER_MODULES_H

#include "test/level_zero/driver/Driver.h"
#include "test/level_zero/driver/Executor.h"

namespace ferry::test::ze {

/// The fields of a Request::Launch, with the kernel's present arguments and group size.
Message describeLaunch(ze_kernel_handle_t Kernel, ze_device_handle_t Device,
                       const ze_group_count_t &Groups);

} // namespace ferry::test::ze

#endif // FERRY_TEST_LEVEL_ZERO_DRIVER_MODULES_H
