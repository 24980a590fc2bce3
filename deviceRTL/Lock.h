/// \file
/// A lock among all threads of the device: one word, 0 when free.
#ifndef FERRY_DEVICERTL_LOCK_H
#define FERRY_DEVICERTL_LOCK_H

#include "deviceRTL/Arch.h"
#include "deviceRTL/Atomic.h"

namespace ferry {

inline bool tryLock(uint32_t &Lock) {
  if (atomic::load(Lock) || atomic::exchange(Lock, 1U))
    return false;
  arch::fenceDevice();
  return true;
}

inline void lock(uint32_t &Lock) {
  // Thousands of warps may be waiting, and their polls delay the holder.
  for (uint32_t Nanoseconds = 32; !tryLock(Lock);
       Nanoseconds += Nanoseconds < 16384 ? Nanoseconds : 0)
    arch::pause(Nanoseconds);
}

inline void unlock(uint32_t &Lock) {
  arch::fenceDevice();
  atomic::store(Lock, 0U);
}

} // namespace ferry

#endif // FERRY_DEVICERTL_LOCK_H
