/// \file
/// The host's clock, in which timers answer.
#ifndef FERRY_BASE_CLOCK_H
#define FERRY_BASE_CLOCK_H

#include <cstdint>
#include <ctime>

namespace ferry {

inline uint64_t monotonicNanoseconds() {
  timespec Now{};
  clock_gettime(CLOCK_MONOTONIC, &Now);
  return Now.tv_sec * uint64_t{1'000'000'000} + Now.tv_nsec;
}

} // namespace ferry

#endif // FERRY_BASE_CLOCK_H
