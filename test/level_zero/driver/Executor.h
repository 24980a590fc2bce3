/// \file
/// The driver's end of the executor, which starts on first use.
#ifndef FERRY_TEST_LEVEL_ZERO_DRIVER_EXECUTOR_H
#define FERRY_TEST_LEVEL_ZERO_DRIVER_EXECUTOR_H

#include "test/level_zero/executor/Protocol.h"

namespace ferry::test::ze {

bool hasExecutor();

struct Reply {
  std::string Error;
  Message Fields;
};

/// Blocks, but not other threads' requests. Sets IsLost if the executor has died.
Reply askExecutor(Request What, Message Fields);

} // namespace ferry::test::ze

#endif // FERRY_TEST_LEVEL_ZERO_DRIVER_EXECUTOR_H
