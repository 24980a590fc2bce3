/// \file
/// Threads that take turns on one stack. On an NVIDIA GPU each thread sees its own stack at the
/// same addresses, so a fiber that waits has its part of the stack copied away.
#ifndef FERRY_TEST_EMULATOR_DRIVER_FIBERS_H
#define FERRY_TEST_EMULATOR_DRIVER_FIBERS_H

#include "test/emulator/Interface.h"

#include <vector>

namespace ferry::emulator {

/// Only one fiber of the process runs at a time.
class Fiber {
public:
  /// Makes the next resume() call Body, which must end with abandon().
  void prepare(void (*Body)());
  /// Runs the fiber until it calls one of the next two.
  void resume();
  static void suspend();
  [[noreturn]] static void abandon();

  static Range stack();

private:
  std::vector<char> Saved;
};

} // namespace ferry::emulator

#endif // FERRY_TEST_EMULATOR_DRIVER_FIBERS_H
