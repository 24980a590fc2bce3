/// \file
/// OpenACC's queues. Each is a row of jobs, so its work runs in order on the workers.
///
/// To OpenACC, data is present from when its directive is met, but here only from when the work
/// runs. So all work comes after what other lanes are still to map, and work that maps or unmaps a
/// range comes after what they are still to unmap of it.
#ifndef FERRY_LIBOMPTARGET_DEFERRED_LANES_H
#define FERRY_LIBOMPTARGET_DEFERRED_LANES_H

#include "libomptarget/deferred/Job.h"
#include "libomptarget/device/HostRange.h"

#include <compare>
#include <functional>
#include <optional>

namespace ferry::lanes {

struct Lane {
  int Device; ///< OpenMP's number.
  int Number;
  auto operator<=>(const Lane &) const = default;
};

/// What work does to the mapping table.
struct Change {
  enum Kind : uint8_t { None, Maps, Unmaps } What = None;
  std::vector<HostRange> Ranges;
};

using Jobs = llvm::SmallVector<std::shared_ptr<Job>, 2>;

void post(Lane On, TargetTask Task, const Change &Does = {});
void post(Lane On, std::function<void()> Work, const Change &Does = {});

/// Stands for the work so far. No device or number means all of them.
Jobs markEnd(std::optional<int> Device, std::optional<int> Number);
void holdBack(Lane On, const Jobs &Until);
bool isIdle(int Device, std::optional<int> Number);

/// Those after which the table is as OpenACC has it, for that range.
Jobs pendingChanges(std::optional<int> Device, HostRange Of = HostRange::everything());
void await(const Jobs &All);

/// The calling thread's next target task goes to that lane or, without one, runs at once.
struct Claim {
  std::optional<Lane> For;
};
inline constinit thread_local std::optional<Claim> NextTask;

} // namespace ferry::lanes

#endif // FERRY_LIBOMPTARGET_DEFERRED_LANES_H
