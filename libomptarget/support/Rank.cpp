#include "libomptarget/support/Rank.h"

#include "llvm/ADT/StringRef.h"

#include <cstdlib>

namespace ferry {
namespace {

struct Launcher {
  const char *Rank, *LocalRank, *Size;
};

/// Schedulers come last: every rank that mpirun starts inherits the numbers of its job step.
constexpr Launcher Launchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_SIZE"},
    {"PMI_RANK", "MPI_LOCALRANKID", "PMI_SIZE"},
    {"PALS_RANKID", "PALS_LOCAL_RANKID", "PMI_SIZE"},
    {"FLUX_TASK_RANK", "FLUX_TASK_LOCAL_ID", "FLUX_JOB_SIZE"},
    {"SLURM_PROCID", "SLURM_LOCALID", "SLURM_STEP_NUM_TASKS"},
};

std::optional<uint32_t> readNumber(const char *Name) {
  uint32_t Value = 0;
  if (llvm::StringRef(std::getenv(Name)).trim().getAsInteger(10, Value))
    return std::nullopt;
  return Value;
}

} // namespace

LauncherRank launcherRank() {
  // Several launchers set PMI_RANK, so the local rank is the better sign of which one this is.
  for (const auto Sign : {&Launcher::LocalRank, &Launcher::Rank})
    for (const Launcher &Each : Launchers)
      if (readNumber(Each.*Sign))
        return {readNumber(Each.Rank), readNumber(Each.LocalRank), readNumber(Each.Size)};
  return {};
}

} // namespace ferry
