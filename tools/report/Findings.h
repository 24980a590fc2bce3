/// \file
/// Judges a profile: what costs time, where, and what to change. docs/profiling.md has the rules.
#ifndef FERRY_TOOLS_REPORT_FINDINGS_H
#define FERRY_TOOLS_REPORT_FINDINGS_H

#include "tools/report/Profile.h"

namespace ferry::report {

/// Of the run. What takes less is not worth a user's attention.
inline constexpr double LeastShare = 0.01;

struct Finding {
  const char *Kind = nullptr; ///< For scripts.
  std::string Title, Detail, Advice;
  Location Where;
  std::vector<std::string> Variables; ///< The costliest first.
  uint64_t Count = 0;
  uint64_t Bytes = 0;
  /// The most that the change can save, for the average rank. Empty if it was not measured.
  std::optional<Nanoseconds> AtStake;
  double Share = 0; ///< Of the run.

  bool matters() const { return !AtStake || Share >= LeastShare; }
};

/// Findings at one source line, which one change often mends together. The worst is first.
using Problem = std::vector<Finding>;

/// The worst is first.
std::vector<Problem> findProblems(const Profile &Whole);

// Its two halves. AtStake is still summed over ranks, and Share is not set.
void findAtLines(const Profile &Whole, std::vector<Finding> &Found);
void findInRun(const Profile &Whole, std::vector<Finding> &Found);

} // namespace ferry::report

#endif // FERRY_TOOLS_REPORT_FINDINGS_H
