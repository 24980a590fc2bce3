#include "tools/report/KernelLimit.h"

#include "base/OpenAccWords.h"
#include "tools/report/Words.h"

namespace ferry::report {
namespace {

using profile::CountersRecord;
using profile::Crowding;
using profile::ShareScale;

/// A part of the GPU that is this busy sets the pace.
constexpr double Saturated = 0.6;
constexpr double SectorBytes = 32;

void explain(KernelLimit &Limit, const char *Kind, std::string Detail, std::string Advice) {
  Limit.Kind = Kind;
  Limit.Detail = std::move(Detail);
  Limit.Advice = std::move(Advice);
}

/// Sectors that several accesses share cost no bandwidth, so a kernel that is held back by that
/// gains nothing from coalescing.
bool wastesSectors(const CountersRecord &Counted, const KernelLimit &Limit) {
  const double Moved = 1e-9 * Counted.ByteRate * Counted.Time;
  return Counted.Sectors > 4 * Counted.Accesses && Counted.UsedBytes != 0 &&
         Counted.UsedBytes <= 0.5 * SectorBytes * Counted.Sectors && Limit.Arithmetic < Saturated &&
         (Limit.Bandwidth < Saturated || Moved > 1.5 * Counted.UsedBytes);
}

std::string forMoreThreads(const Row &Kernel, Sources &Code) {
  if (!Kernel.Kernel.MostIterations)
    return "Share its loop out with 'target teams distribute parallel for'.";
  if (Kernel.Kernel.AskedTeams)
    return "Drop 'num_teams', or raise it.";
  return "It shares out at most " + counted(Kernel.Kernel.MostIterations, "iteration") +
         (Code.says(Kernel.Where, "collapse")
              ? ". Share out more of its loops, or give each launch more work."
              : ". Share out its inner loops too, with 'collapse', or give each launch more work.");
}

const char *forLatency(const CountersRecord &Counted) {
  if (Counted.MostOccupancyShare <= ShareScale / 2 && Counted.Crowded == Crowding::Registers)
    return "Its registers leave room for few threads. Split the region, or try -gpu=maxregcount:N.";
  if (Counted.MostOccupancyShare <= ShareScale / 2 && Counted.Crowded == Crowding::SharedMemory)
    return "Its teams' variables leave room for few threads. Make them smaller, or raise "
           "'thread_limit'.";
  if (Counted.MostOccupancyShare <= ShareScale / 2 && Counted.Crowded == Crowding::SmallTeams)
    return "Its teams are too small to fill the GPU. Raise 'thread_limit'.";
  return "Look for loads that depend on loads, atomics on one address, barriers, and iterations of "
         "unequal length.";
}

} // namespace

KernelLimit judgeKernel(const Row &Kernel, const CountersRecord &Counted, Sources &Code) {
  KernelLimit Limit{.Bandwidth =
                        Counted.PeakByteRate ? 1.0 * Counted.ByteRate / Counted.PeakByteRate : 0,
                    .Arithmetic = Counted.ArithmeticShare / ShareScale,
                    .Occupancy = Counted.OccupancyShare / ShareScale};
  const double Memory = std::max(Limit.Bandwidth, Counted.MemoryShare / ShareScale);
  const bool IsSaturated = std::max(Memory, Limit.Arithmetic) >= Saturated;
  if (!IsSaturated && Counted.GridShare < ShareScale / 2)
    explain(Limit, "few-threads",
            "It has too few threads: its teams fill " +
                formatShare(Counted.GridShare / ShareScale) + " of the GPU.",
            forMoreThreads(Kernel, Code));
  else if (wastesSectors(Counted, Limit))
    explain(Limit, "uncoalesced",
            "Its accesses are scattered: it uses " +
                formatShare(Counted.UsedBytes / SectorBytes / Counted.Sectors) +
                " of the bytes that they touch.",
            "Let neighbouring iterations touch neighbouring elements: make the innermost loop that "
            "is shared out run over the contiguous index, and keep each member of a struct in an "
            "array of its own.");
  else if (!IsSaturated)
    explain(Limit, "latency", "Its threads mostly wait, and no part of the GPU is saturated.",
            forLatency(Counted));
  else if (Limit.Arithmetic >= Memory)
    explain(Limit, "arithmetic", "It is bound by arithmetic.",
            Counted.DoubleRate > Counted.SingleRate
                ? "Only less work helps: hoist divisions and maths functions, or use single "
                  "precision where that is enough."
                : "Only less work helps: hoist divisions, maths functions and index calculations "
                  "out of inner loops.");
  else if (Memory - Limit.Bandwidth > 0.2)
    explain(Limit, "caches",
            "It is bound by the caches or shared memory, at " + formatShare(Memory) +
                " of their peak.",
            "Keep values that are read again in local variables, and pad the rows of a team's "
            "arrays by one element.");
  else
    explain(Limit, "bandwidth", "It is bound by the memory's bandwidth.",
            "Only fewer bytes help: fuse regions that use the same arrays, or use narrower types.");
  Limit.Advice = inTermsOf(constructIn(Kernel.Where.Function), Limit.Advice);
  return Limit;
}

} // namespace ferry::report
