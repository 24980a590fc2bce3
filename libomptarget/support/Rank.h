/// \file
/// Where a launcher (Open MPI, MPICH, PALS, Flux or Slurm) has put this process. Needs no MPI.
#ifndef FERRY_SUPPORT_RANK_H
#define FERRY_SUPPORT_RANK_H

#include <cstdint>
#include <optional>

namespace ferry {

/// A field is empty if the launcher does not give it, or there is no launcher.
struct LauncherRank {
  std::optional<uint32_t> Rank;
  std::optional<uint32_t> LocalRank; ///< Among the ranks on this machine.
  std::optional<uint32_t> Size;      ///< The number of ranks.
};

/// Reads the environment. All fields come from one launcher: the innermost, where mpirun runs
/// inside a scheduler's job.
LauncherRank launcherRank();

} // namespace ferry

#endif // FERRY_SUPPORT_RANK_H
