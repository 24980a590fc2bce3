#include "tools/report/Findings.h"

#include <algorithm>

namespace ferry::report {

/// Of a rank's processes together. Never 0.
static Nanoseconds longestLifetime(const Profile &Whole) {
  std::map<uint64_t, Nanoseconds> OfRank;
  Nanoseconds Longest = 1;
  for (const Process &Each : Whole.Processes)
    Longest = std::max(Longest, OfRank[Each.Facts.Rank] += Each.Facts.Elapsed);
  return Longest;
}

std::vector<Problem> findProblems(const Profile &Whole) {
  std::vector<Finding> Found;
  findAtLines(Whole, Found);
  if (Whole.Scope.empty())
    findInRun(Whole, Found);
  if (readsCounters(Whole))
    std::erase_if(Found, [](const Finding &Each) { return Each.AtStake.has_value(); });

  const double Lifetime = longestLifetime(Whole);
  const std::optional<Balance> Ranks = balanceOf(Whole);
  for (Finding &Each : Found)
    if (Each.AtStake) {
      *Each.AtStake /= Ranks ? Ranks->BusyOfRank.size() : 1;
      Each.Share = std::min(1.0, *Each.AtStake / Lifetime);
    }
  // Only work that missed the device is unmeasured, and nothing matters more.
  std::ranges::stable_sort(Found, std::greater(),
                           [](const Finding &Each) { return Each.AtStake.value_or(UINT64_MAX); });

  std::vector<Problem> Problems;
  std::map<Location, size_t> IndexAt;
  for (Finding &Each : Found) {
    const size_t Index = Each.Where.isKnown()
                             ? IndexAt.try_emplace(Each.Where, Problems.size()).first->second
                             : Problems.size();
    if (Index == Problems.size())
      Problems.emplace_back();
    Problems[Index].push_back(std::move(Each));
  }
  return Problems;
}

} // namespace ferry::report
