#include "tools/report/Findings.h"

#include <algorithm>

namespace ferry::report {

std::vector<Problem> findProblems(const Profile &Whole) {
  std::vector<Finding> Found;
  findAtLines(Whole, Found);
  findInRun(Whole, Found);

  double Lifetimes = 1;
  for (const Process &Each : Whole.Processes)
    Lifetimes += Each.Facts.Elapsed;
  const std::optional<Balance> Ranks = balanceOf(Whole);
  for (Finding &Each : Found)
    if (Each.AtStake) {
      Each.Share = std::min(1.0, *Each.AtStake / Lifetimes);
      *Each.AtStake /= Ranks ? Ranks->BusyOfRank.size() : 1;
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
