/// \file
/// The default device, which libomp keeps for each task.
#ifndef FERRY_PROCESS_DEFAULTDEVICE_H
#define FERRY_PROCESS_DEFAULTDEVICE_H

#include <cstdint>

extern "C" int omp_get_default_device();
extern "C" void omp_set_default_device(int Device);

namespace ferry {

/// Makes To the default of the threads that the program will create, and of the calling one if its
/// default is still From.
void moveDefaultDevice(int32_t From, int32_t To);

} // namespace ferry

#endif // FERRY_PROCESS_DEFAULTDEVICE_H
