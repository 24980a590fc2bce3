#include "deviceRTL/Barrier.h"

#include "deviceRTL/Atomic.h"

extern "C" {
FERRY_SHARED uint32_t __ferry_barrier_arrivals;
FERRY_SHARED uint32_t __ferry_barrier_phase;
}

namespace ferry {

void resetPartialBarrier() {
  arch::shared(__ferry_barrier_arrivals) = 0;
  arch::shared(__ferry_barrier_phase) = 0;
}

[[gnu::noinline]] void syncPartOfBlock(uint32_t Threads) {
  if (Threads % arch::WarpSize == 0)
    return arch::syncWarps(Threads);
  // The hardware counts whole warps, and the last warp's other lanes are waiting elsewhere.
  uint32_t &Phase = arch::shared(__ferry_barrier_phase);
  uint32_t Entered = atomic::load(Phase);
  arch::fenceBlock();
  if (arch::countUp(&arch::shared(__ferry_barrier_arrivals), Threads - 1) == Threads - 1) {
    arch::fenceBlock();
    atomic::store(Phase, Entered + 1);
  }
  while (atomic::load(Phase) == Entered)
    arch::pause(20);
  arch::fenceBlock();
}

} // namespace ferry
