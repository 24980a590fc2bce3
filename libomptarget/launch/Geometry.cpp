#include "libomptarget/launch/Geometry.h"

#include <algorithm>
#include <bit>

namespace ferry {
namespace {

constexpr uint32_t WarpSize = abi::WarpThreads;

uint64_t divideUp(uint64_t Total, uint64_t Part) { return Total / Part + (Total % Part != 0); }

/// Teams is the grid for one iteration each. Enough teams stay to keep the last wave's share small.
uint64_t iterationsPerThread(const abi::KernelTraits &Traits, uint64_t Teams) {
  constexpr uint64_t EnoughTeams = 8192, ManyTeams = 65536, MostIterations = 8;
  if (Traits.Flags & abi::BatchesLoads)
    return Teams >= EnoughTeams ? abi::BatchLength : 1;
  if (Traits.Flags & abi::PrefersLongThreads)
    return std::clamp<uint64_t>(Teams / EnoughTeams, 1, MostIterations);
  // Starting so many takes a noticeable part of a light loop's time.
  return Teams > ManyTeams ? 2 : 1;
}

/// For a loop whose bounds are crossed, such as 1 to N - 1 with N = 1, Clang reports a negative
/// count as an unsigned one, of 32 bits or 64. The loop is empty, and a grid of that size is slow.
bool mayHaveWrapped(uint64_t TripCount) { return TripCount >> 28 == 0xf || TripCount >> 40 != 0; }

/// A multiprocessor's teams end one after another, so small ones leave it short of warps for long.
bool isLongReduction(const abi::KernelTraits &Traits, const GridLimits &Limits,
                     const GridRequest &Request) {
  constexpr uint64_t LeastIterationsPerThread = 256;
  return Traits.SlotBytes && (Traits.Flags & abi::AllowsSmallerTeams) &&
         !(Traits.Flags & abi::PrefersFewTeams) &&
         Limits.ResidentThreads >= Limits.Multiprocessors &&
         Request.TripCount >= LeastIterationsPerThread * Limits.ResidentThreads;
}

std::optional<Grid> gridOfOnePass(const abi::KernelTraits &Traits, const GridLimits &Limits,
                                  const GridRequest &Request) {
  const uint32_t Threads = chooseThreads(Traits, Limits, Request);
  const uint64_t Needed = divideUp(Request.TripCount, Threads);
  const uint64_t Teams = Request.Teams ? Request.Teams : Needed;
  // Brief iterations gain more from sharing a thread, where there are enough of them.
  if (!Request.Teams && (Traits.Flags & abi::HasEvenTeams) &&
      iterationsPerThread(Traits, Teams) > 1)
    return std::nullopt;
  if (!Needed || Teams < Needed ||
      Teams > std::min(abi::MostTwinIterations / Threads, Limits.MaxTeams) ||
      (Traits.ThreadsParameter && Threads > Request.RegionThreads))
    return std::nullopt;
  return Grid{static_cast<uint32_t>(Teams), Threads};
}

/// Whether a warp for each iteration beats a team for each, or for Lanes a thread.
bool warpsPay(const abi::KernelTraits &Traits, const GridLimits &Limits,
              const GridRequest &Request) {
  constexpr uint64_t WarpsPerMultiprocessor = 64;
  const uint64_t Wave = Limits.Multiprocessors * WarpsPerMultiprocessor;
  if (Traits.Kind == abi::Twin::Lanes) {
    // With few iterations most of the GPU would idle anyway. Caches hide short strides from loads.
    const bool IsFew = Request.TripCount <= 2 * Wave;
    const uint32_t Least =
        IsFew || (Traits.Flags & abi::LanesStore) ? abi::LeastLanesLength : 2 * WarpSize;
    return Request.Length ? Request.Length >= Least : IsFew;
  }
  if (!Request.Length)
    return Request.TripCount >= 2 * Wave;
  return Request.Length <= WarpSize ||
         (Request.Length <= abi::MostPackedLength && Request.TripCount >= Wave / 2);
}

std::optional<Grid> gridOfWarps(const abi::KernelTraits &Traits, const GridLimits &Limits,
                                const GridRequest &Request) {
  constexpr uint32_t Threads = abi::PackedTeams * WarpSize;
  const uint32_t Blocks = divideUp(Request.TripCount, abi::PackedTeams);
  if (Request.Teams || Request.Threads || Limits.MaxThreads < Threads ||
      Blocks > abi::MostTwinIterations / Threads || !warpsPay(Traits, Limits, Request))
    return std::nullopt;
  return Traits.Kind == abi::Twin::Lanes ? Grid{Blocks, Threads}
                                         : Grid{Blocks * abi::PackedTeams, WarpSize};
}

} // namespace

uint32_t chooseThreads(const abi::KernelTraits &Traits, const GridLimits &Limits,
                       const GridRequest &Request) {
  uint32_t Most = std::min(Traits.MaxThreads, Limits.MaxThreads);
  if (Traits.Shape == abi::KernelShape::Serial) {
    // Threads are teams here. Those of a warp wait for each other, so fill the warps last.
    constexpr uint32_t WarpsPerMultiprocessor = 8;
    uint64_t Share = divideUp(Request.TripCount, Limits.Multiprocessors * WarpsPerMultiprocessor);
    if (Request.Teams || Share <= 1)
      return 1;
    return std::min<uint64_t>({std::bit_ceil(Share), Traits.DefaultThreads, Most});
  }
  if (Request.Threads)
    return std::min(Request.Threads, Most);
  if (Request.RegionThreads)
    return std::min(std::max(Request.RegionThreads, Traits.LeastThreads), Most);
  uint32_t Threads = std::min(Traits.DefaultThreads, Most);
  if (Traits.Shape != abi::KernelShape::ThreadLoop || !Request.TripCount || Request.Teams)
    return Threads;
  if (isLongReduction(Traits, Limits, Request)) {
    const uint32_t Resident = Limits.ResidentThreads / Limits.Multiprocessors;
    return std::max<uint32_t>(Threads, Resident / divideUp(Resident, Most) / WarpSize * WarpSize);
  }
  // A short loop may have a long body, so spread it over the multiprocessors.
  uint64_t Share = divideUp(Request.TripCount, Limits.Multiprocessors);
  return std::min<uint64_t>(Threads, divideUp(Share, WarpSize) * WarpSize);
}

Grid chooseGrid(const abi::KernelTraits &Traits, const GridLimits &Limits,
                const GridRequest &Request) {
  uint32_t Threads = chooseThreads(Traits, Limits, Request);
  const bool IsFree = !Traits.SlotBytes || (Request.Teams && (Traits.Flags & abi::ReducesAnyGrid));
  uint64_t Most = IsFree ? Limits.MaxTeams : abi::MaxReducingTeams;
  if (Request.Teams)
    return {static_cast<uint32_t>(std::min<uint64_t>(Request.Teams, Most)), Threads};
  if (!Request.TripCount)
    return {Limits.Multiprocessors, Threads};

  uint64_t Teams = Request.TripCount;
  if (Traits.Shape != abi::KernelShape::TeamLoop)
    Teams = divideUp(Teams, Threads);
  if (Traits.Shape == abi::KernelShape::ThreadLoop)
    Teams = divideUp(Teams, iterationsPerThread(Traits, Teams));
  if (Traits.Shape == abi::KernelShape::Serial) // omp_get_num_teams returns an int.
    Most = std::min<uint64_t>(Most, INT32_MAX / Threads);
  // A team's tally pays only over many additions, which brief iterations do not make one by one.
  const bool TalliesBriefly = Request.Tallies && (Traits.Flags & abi::HasEvenTeams);
  if ((Traits.Flags & abi::PrefersResidentGrid) || TalliesBriefly ||
      mayHaveWrapped(Request.TripCount)) {
    uint32_t TeamSize = Request.RegionThreads ? std::max(Threads, WarpSize)
                                              : std::max(Threads, Traits.DefaultThreads);
    // It is measured only for kernels that prefer such a grid.
    constexpr uint32_t ThreadsPerMultiprocessor = 2048;
    uint32_t Resident = Limits.ResidentThreads ? Limits.ResidentThreads
                                               : Limits.Multiprocessors * ThreadsPerMultiprocessor;
    Most = std::clamp<uint64_t>(Resident / TeamSize, 1, Most);
  }
  if (Traits.Flags & abi::PrefersFewTeams)
    Most = std::min<uint64_t>(Most, Limits.Multiprocessors);
  return {static_cast<uint32_t>(std::min(Teams, Most)), Threads};
}

std::optional<Grid> gridOfTwin(const abi::KernelTraits &Traits, const GridLimits &Limits,
                               const GridRequest &Request, uint32_t Threads) {
  if (Traits.Kind != abi::Twin::Full &&
      (!Request.TripCount || Request.TripCount > abi::MostTwinIterations))
    return std::nullopt;
  if (Traits.Kind == abi::Twin::Once)
    return gridOfOnePass(Traits, Limits, Request);
  if (Traits.Kind == abi::Twin::Lanes || Traits.Kind == abi::Twin::Packed)
    return gridOfWarps(Traits, Limits, Request);
  const Grid Chosen = chooseGrid(Traits, Limits, Request);
  const bool Suits =
      Traits.Kind == abi::Twin::Narrow
          ? uint64_t{Chosen.Teams} * Chosen.Threads <= abi::MostTwinIterations
          : Chosen.Threads == Traits.MaxThreads && Threads == Traits.MaxThreads &&
                (Traits.Kind == abi::Twin::Full || Chosen.Teams >= Request.TripCount);
  return Suits ? std::optional(Chosen) : std::nullopt;
}

} // namespace ferry
