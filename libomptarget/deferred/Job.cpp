#include "libomptarget/deferred/Job.h"

#include "libomptarget/deferred/Flight.h"
#include "libomptarget/deferred/LibompCalls.h"
#include "libomptarget/process/DefaultDevice.h"
#include "libomptarget/process/Workers.h"

#include <chrono>
#include <sched.h>

namespace ferry {

Job::Job(TargetTask First, const TaskOrigin &Origin) : Chain(std::move(First)), Origin(Origin) {
  workers::beginTask();
}

void Job::start() {
  if (!HasStarted.exchange(true))
    workers::post([Self = shared_from_this()] {
      Self->run();
      Self->finish();
    });
}

void Job::startAfter(llvm::ArrayRef<std::shared_ptr<Job>> Earlier) {
  for (const std::shared_ptr<Job> &Each : Earlier) {
    const std::lock_guard Held(Each->EndMutex);
    if (Each->IsDone)
      continue;
    ++Obstacles;
    Each->Followers.push_back(shared_from_this());
  }
  dropObstacle();
}

void Job::dropObstacle() {
  if (--Obstacles == 0)
    start();
}

void Job::wait() {
  // Waking takes longer than a short kernel.
  const auto End = std::chrono::steady_clock::now() + std::chrono::microseconds(200);
  while (!IsDone && std::chrono::steady_clock::now() < End)
    sched_yield();
  IsDone.wait(false);
}

bool Job::fulfilAtEnd(llvm::function_ref<void *()> MakeEvent) {
  const std::lock_guard Held(EndMutex);
  if (!IsDone)
    Event = MakeEvent();
  return !IsDone;
}

void Job::run() {
  const int32_t Thread = __kmpc_global_thread_num(&Nowhere);
  omp_set_default_device(Origin.DefaultDevice);
  omp_set_num_threads(Origin.MaxThreads);
  const int ThreadLimit = omp_get_thread_limit();
  const bool UsesChains = settings().uses(Trick::Chaining);
  Flight Launched;
  std::vector<TargetTask> Batch;
  do {
    while (take(Batch))
      for (const TargetTask &Task : Batch) {
        UsesChains ? Launched.run(Task, Thread) : Task.run(Thread);
        // A body's thread_limit clause has changed the task that the next body shares.
        if (omp_get_thread_limit() != ThreadLimit)
          __kmpc_set_thread_limit(&Nowhere, Thread, ThreadLimit);
      }
    Launched.land();
  } while (!tryToClose());
}

void Job::finish() {
  workers::endTask();
  {
    const std::lock_guard Held(EndMutex);
    IsDone = true;
  }
  IsDone.notify_all();
  for (const std::shared_ptr<Job> &Each : std::exchange(Followers, {}))
    Each->dropObstacle();
  if (Event)
    omp_fulfill_event(Event);
}

} // namespace ferry
