/// \file
/// Runs a grid, one block after another, in an order that follows from GPU_EMULATOR_SEED.
#ifndef FERRY_TEST_EMULATOR_DRIVER_LAUNCH_H
#define FERRY_TEST_EMULATOR_DRIVER_LAUNCH_H

#include "test/emulator/Interface.h"
#include "test/plugins/fake-cuda/Machine.h"

namespace ferry::emulator {

CUresult runGrid(const Kernel &Code, const fake::Grid &Size, void **Arguments);

// For the thread that is running:

/// Ends the launch with Code. Unless Problem is empty, says on standard error what happened where.
[[noreturn]] void fault(CUresult Code, const std::string &Problem);
/// Now and then lets the block's other threads run.
void mayYield();

} // namespace ferry::emulator

#endif // FERRY_TEST_EMULATOR_DRIVER_LAUNCH_H
