/// \file
/// Chooses the grid of a GPU launch.
#ifndef FERRY_LAUNCH_GEOMETRY_H
#define FERRY_LAUNCH_GEOMETRY_H

#include "abi/KernelAbi.h"

#include <cstdint>
#include <optional>

namespace ferry {

/// What the program asked for: a clause, else the OMP_* setting, else 0.
struct GridRequest {
  uint32_t Teams = 0; ///< 1 for a region with no teams construct.
  uint32_t Threads = 0;
  uint64_t TripCount = 0;     ///< 0 if unknown.
  uint32_t RegionThreads = 0; ///< The value of KernelTraits::ThreadsParameter, if it is positive.
  uint32_t Length = 0;        ///< Of its inner loops, as in KernelTraits.
  bool Tallies = false;       ///< As in abi::LaunchBlock.
};

/// What the device allows one kernel.
struct GridLimits {
  uint32_t MaxThreads;
  uint32_t MaxTeams;
  uint32_t Multiprocessors;
  uint32_t ResidentThreads; ///< Across the device, in teams of the kernel's default size.
};

struct Grid {
  uint32_t Teams;
  uint32_t Threads;
};

/// Neither is for KernelShape::Bare.
uint32_t chooseThreads(const abi::KernelTraits &Traits, const GridLimits &Limits,
                       const GridRequest &Request);
Grid chooseGrid(const abi::KernelTraits &Traits, const GridLimits &Limits,
                const GridRequest &Request);

/// Empty if the twin does not suit the request. Threads is the size of the kernel's own teams.
std::optional<Grid> gridOfTwin(const abi::KernelTraits &Traits, const GridLimits &Limits,
                               const GridRequest &Request, uint32_t Threads);

} // namespace ferry

#endif // FERRY_LAUNCH_GEOMETRY_H
