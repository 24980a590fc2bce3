/// \file
/// Times the CPU device's work, on the thread that does it.
#ifndef FERRY_PLUGINS_CPU_TIMER_H
#define FERRY_PLUGINS_CPU_TIMER_H

#include "base/Clock.h"
#include "plugins/cpu/Faults.h"

#include <atomic>
#include <memory>

namespace ferry::plugins::cpu {

struct Interval {
  uint64_t Begin = 0;
  std::atomic<uint64_t> End = 0; ///< 0 until the work has ended. Publishes Begin.

  template <typename Function> void measure(Function &Work) {
    Begin = monotonicNanoseconds();
    Work();
    End = monotonicNanoseconds();
  }
};

} // namespace ferry::plugins::cpu

struct ferry_timer {
  const ferry::plugins::cpu::Health &Device;
  /// Shared with queued work, which may outlive the timer.
  std::shared_ptr<ferry::plugins::cpu::Interval> Times =
      std::make_shared<ferry::plugins::cpu::Interval>();
};

#endif // FERRY_PLUGINS_CPU_TIMER_H
