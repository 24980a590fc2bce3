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

inline void barrier() {
  uint32_t Threads = context().Threads;
  if (Threads == arch::blockSize())
    arch::syncBlock();
  else if (Threads > 1)
    syncPartOfBlock(Threads);
}

} // namespace ferry

#endif // FERRY_DEVICERTL_BARRIER_H
