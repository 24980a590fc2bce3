/// \file
/// Puts a GPU's timestamps on the host's time line.
#ifndef FERRY_PLUGINS_LEVEL_ZERO_CLOCK_H
#define FERRY_PLUGINS_LEVEL_ZERO_CLOCK_H

#include "plugins/level_zero/Gpu.h"

#include <mutex>

namespace ferry::plugins::ze {

/// Any thread may use it.
class Clock {
public:
  explicit Clock(const Gpu &Target) : Target(Target) {}

  /// Gives nanoseconds of CLOCK_MONOTONIC. A kernel's counter has few bits and wraps within
  /// minutes, so the operation is taken to have ended at the possible time that is nearest to the
  /// present.
  ze_result_t convert(const ze_kernel_timestamp_data_t &Ticks, uint64_t &Begin, uint64_t &End);

private:
  ze_result_t synchronize();

  const Gpu &Target;
  std::mutex Lock; ///< Guards the rest: the two clocks' readings at one moment.
  uint64_t HostNanoseconds = 0;
  uint64_t DeviceTicks = 0;
};

} // namespace ferry::plugins::ze

#endif // FERRY_PLUGINS_LEVEL_ZERO_CLOCK_H
