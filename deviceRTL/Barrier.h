/// \file
/// The barrier among the threads of a parallel region.
#ifndef FERRY_DEVICERTL_BARRIER_H
#define FERRY_DEVICERTL_BARRIER_H

#include "deviceRTL/Context.h"

namespace ferry {

/// Joins the first Threads of a larger block.
void syncPartOfBlock(uint32_t Threads);
/// Makes syncPartOfBlock usable. One thread calls it, and a block barrier follows.
void resetPartialBarrier();

/// The barrier of a region that may be cancelled, which waits only for threads that have not left.
void syncRemainingThreads();
/// One thread calls it, and another kind of barrier follows.
void resetShrinkingBarrier(uint32_t Threads);
void leaveShrinkingBarrier();
bool isRegionCancelled();

inline void barrier() {
  uint32_t Threads = context().Threads;
  if (context().canLoseThreads())
    syncRemainingThreads();
  else if (Threads == arch::blockSize())
    arch::syncBlock();
  else if (Threads > 1)
    syncPartOfBlock(Threads);
}

} // namespace ferry

#endif // FERRY_DEVICERTL_BARRIER_H
