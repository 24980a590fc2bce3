/// \file
/// The layout of LaunchBlock::Counters, and how blocks find out that they are the last.
#ifndef FERRY_DEVICERTL_COUNTERS_H
#define FERRY_DEVICERTL_COUNTERS_H

#include "abi/KernelAbi.h"
#include "deviceRTL/Arch.h"

namespace ferry {

inline constexpr uint32_t ReductionFanIn = 16;

/// Words that are polled or counted at the same time have their own cache lines.
struct Counters {
  alignas(128) uint32_t ParcelClaimed;
  alignas(128) uint32_t ParcelArrived;
  alignas(128) uint32_t Finished;
  alignas(128) uint32_t Reduced[abi::MaxReducingTeams / (ReductionFanIn - 1) + ReductionFanIn];
};
static_assert(sizeof(Counters) <= abi::CounterBytes);

inline Counters &counters(const abi::LaunchBlock &Launch) {
  return *static_cast<Counters *>(Launch.Counters);
}

/// Counts one of Parties arrivals. The last one sees what the others wrote before theirs, and
/// leaves Counter at 0.
inline bool arrivesLast(uint32_t &Counter, uint32_t Parties) {
  arch::fenceDevice();
  if (arch::countUp(&Counter, Parties - 1) != Parties - 1)
    return false;
  arch::fenceDevice();
  return true;
}

} // namespace ferry

#endif // FERRY_DEVICERTL_COUNTERS_H
