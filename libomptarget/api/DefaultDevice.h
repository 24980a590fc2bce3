/// \file
/// The default device, which libomp keeps for each task.
#ifndef FERRY_API_DEFAULTDEVICE_H
#define FERRY_API_DEFAULTDEVICE_H

#include <cstdint>

namespace ferry {

/// Makes To the default of the threads that the program will create, and of the calling one if its
/// default is still From.
void moveDefaultDevice(int32_t From, int32_t To);

} // namespace ferry

#endif // FERRY_API_DEFAULTDEVICE_H
