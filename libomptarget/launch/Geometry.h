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

/// Not for KernelShape::Bare.
Grid chooseGrid(const abi::KernelTraits &Traits, const GridLimits &Limits,
                const GridRequest &Request);

/// For a kernel's twin of abi::OnceSuffix. Empty if the request allows it none.
std::optional<Grid> gridOfOnePass(const abi::KernelTraits &Traits, const GridLimits &Limits,
                                  const GridRequest &Request);

} // namespace ferry

#endif // FERRY_LAUNCH_GEOMETRY_H
