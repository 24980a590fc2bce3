/// \file
/// A chain on its way through the workers.
#ifndef FERRY_LIBOMPTARGET_DEFERRED_JOB_H
#define FERRY_LIBOMPTARGET_DEFERRED_JOB_H

#include "libomptarget/runtime/Chain.h"
#include "libomptarget/runtime/TaskPaths.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <atomic>

namespace ferry {

/// Any thread may call any function.
class Job : public Chain, public std::enable_shared_from_this<Job> {
public:
  Job(TargetTask First, const TaskOrigin &Origin);

  /// Hands it to a worker, unless that has been done.
  void start();
  /// Starts it when these are done, unless something else does so first. Call at most once.
  void startAfter(llvm::ArrayRef<std::shared_ptr<Job>> Earlier);

  bool isDone() const { return IsDone; }
  void wait();
  /// Has the worker fulfil an event of libomp's at the end. Returns false, and makes none, if the
  /// end is past.
  bool fulfilAtEnd(llvm::function_ref<void *()> MakeEvent);

private:
  void run();
  void finish();
  void dropObstacle();

  const TaskOrigin Origin;
  std::atomic<bool> HasStarted = false;
  std::atomic<size_t> Obstacles = 1;

  std::mutex EndMutex; ///< Guards all that follows.
  std::atomic<bool> IsDone = false;
  std::vector<std::shared_ptr<Job>> Followers;
  void *Event = nullptr;
};

} // namespace ferry

#endif // FERRY_LIBOMPTARGET_DEFERRED_JOB_H
