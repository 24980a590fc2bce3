/// \file
/// The threads that help a kernel's own to run its teams.
#ifndef FERRY_PLUGINS_CPU_POOL_H
#define FERRY_PLUGINS_CPU_POOL_H

#include <functional>

namespace ferry::plugins::cpu {

/// Calls Work on this thread, and on up to Helpers others while any are free. Returns when all of
/// those calls have. The threads are shared by all devices, sleep when idle, and never end.
void runOnPool(unsigned Helpers, const std::function<void()> &Work);

} // namespace ferry::plugins::cpu

#endif // FERRY_PLUGINS_CPU_POOL_H
