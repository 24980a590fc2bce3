#include "deviceRTL/Barrier.h"

#include "deviceRTL/Atomic.h"

/// Counts holds the threads that remain in its upper half, and those that wait in its lower.
struct ShrinkingBarrier {
  uint32_t Counts;
  uint32_t Phase;
};

extern "C" {
FERRY_SHARED ShrinkingBarrier __ferry_shrinking_barrier;
FERRY_SHARED uint32_t __ferry_barrier_arrivals;
FERRY_SHARED uint32_t __ferry_barrier_phase;
}

namespace ferry {
namespace {

constexpr uint32_t OneWaiting = 1, OneRemaining = 1 << 16;

void awaitNextPhase(const uint32_t &Phase, uint32_t Entered) {
  while (atomic::load(Phase) == Entered)
    arch::pause(20);
  arch::fenceBlock();
}

/// Lets the waiting threads go, if after Change no other remains.
void changeCounts(uint32_t Change) {
  ShrinkingBarrier &Barrier = arch::shared(__ferry_shrinking_barrier);
  arch::fenceBlock();
  uint32_t Counts = atomic::add(Barrier.Counts, Change) + Change;
  uint32_t Waiting = Counts % OneRemaining;
  if (Waiting != Counts / OneRemaining)
    return;
  atomic::subtract(Barrier.Counts, Waiting);
  arch::fenceBlock();
  atomic::add(Barrier.Phase, 1U);
}

} // namespace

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
  awaitNextPhase(Phase, Entered);
}

void resetShrinkingBarrier(uint32_t Threads) {
  arch::shared(__ferry_shrinking_barrier) = {Threads * OneRemaining, 0};
}

[[gnu::noinline]] void syncRemainingThreads() {
  const uint32_t &Phase = arch::shared(__ferry_shrinking_barrier).Phase;
  uint32_t Entered = atomic::load(Phase);
  changeCounts(OneWaiting);
  awaitNextPhase(Phase, Entered);
}

void leaveShrinkingBarrier() { changeCounts(-OneRemaining); }

} // namespace ferry
