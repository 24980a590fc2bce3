/// \file
/// The tasks that stand for a job in libomp. They have its dependences and complete after it, so
/// `taskwait`, task groups, barriers and dependent tasks need nothing from Ferry.
#ifndef FERRY_LIBOMPTARGET_DEFERRED_PLACEHOLDERS_H
#define FERRY_LIBOMPTARGET_DEFERRED_PLACEHOLDERS_H

#include "libomptarget/deferred/Job.h"
#include "libomptarget/deferred/LibompCalls.h"

namespace ferry {

/// Those that one thread creates.
class Placeholders {
public:
  /// libomp may run other tasks before this returns.
  void submit(const clang::Location *Where, int32_t Thread, std::shared_ptr<Job> Work,
              llvm::SmallVector<Dependence, 8> Needs);

private:
  void completeOldOnes(int32_t Thread);

  /// A thread that never waits must still let libomp free them. So it waits for the older of two
  /// batches when it knows that all of that one's jobs are done.
  std::array<std::vector<std::shared_ptr<Job>>, 2> Batches;
  bool Current = false;
};

} // namespace ferry

#endif // FERRY_LIBOMPTARGET_DEFERRED_PLACEHOLDERS_H
