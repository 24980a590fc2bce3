/// \file
/// What other parts of the runtime need of dispatched loops.
#ifndef FERRY_DEVICERTL_DISPATCHEDLOOP_H
#define FERRY_DEVICERTL_DISPATCHEDLOOP_H

namespace ferry {

/// For a loop that threads may leave early, and whose counters they would then never give back. All
/// threads of the region call this, between two barriers.
void setNextLoopApart();

} // namespace ferry

#endif // FERRY_DEVICERTL_DISPATCHEDLOOP_H
