/// \file
/// Starts a job as soon as the jobs that it depends on are done. libomp would hear of their end
/// only when a thread of the team next waits, so a run of constructs would not overlap with host
/// code.
///
/// A job that may also depend on a task of libomp's own is left for its placeholder to start. That
/// happens in any case, so naming too many earlier jobs does no harm.
#ifndef FERRY_LIBOMPTARGET_DEFERRED_JOBORDER_H
#define FERRY_LIBOMPTARGET_DEFERRED_JOBORDER_H

#include "libomptarget/deferred/Job.h"

#include "llvm/ADT/DenseMap.h"

#include <bitset>
#include <unordered_map>

namespace ferry {

/// What one thread knows of the tasks that it has created.
class JobOrder {
public:
  /// With KnowsSiblings, all earlier tasks of Parent that have dependences were noted here.
  void add(const std::shared_ptr<Job> &Next, const void *Parent, Dependences Needs,
           bool KnowsSiblings);
  void addHostTask(const void *Parent, Dependences Needs);
  /// Parent's tasks are all complete.
  void forgetHostTasks(const void *Parent) { HostTasks.erase(Parent); }

private:
  using Addresses = std::bitset<251>; ///< By their remainders.

  struct Users {
    std::shared_ptr<Job> Writer;
    std::vector<std::shared_ptr<Job>> Readers; ///< Since that one.
  };

  static Addresses addressesOf(Dependences Needs);
  void dropFinished();

  llvm::DenseMap<const void *, Addresses> HostTasks;
  std::unordered_map<intptr_t, Users> Jobs;
  size_t Entries = 0, EntriesAtLastDrop = 0;
};

} // namespace ferry

#endif // FERRY_LIBOMPTARGET_DEFERRED_JOBORDER_H
