/// \file
/// Checks each access that a kernel makes.
#ifndef FERRY_TEST_EMULATOR_DRIVER_MEMORY_H
#define FERRY_TEST_EMULATOR_DRIVER_MEMORY_H

#include "test/emulator/Interface.h"

namespace ferry::emulator {

/// Call it before each launch, with what the kernel can reach beside the driver's memory.
void beginAccesses(const Contents &Module, Range Argument, uint64_t DynamicSharedBytes);

} // namespace ferry::emulator

#endif // FERRY_TEST_EMULATOR_DRIVER_MEMORY_H
