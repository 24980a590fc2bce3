#include "libomptarget/process/Workers.h"

#include "libomptarget/device/Process.h"
#include "libomptarget/runtime/TaskPaths.h"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <sched.h>
#include <utility>

extern "C" int omp_get_max_threads();
extern "C" size_t kmp_get_stacksize_s();

namespace ferry::workers {
namespace {

constinit thread_local bool IsWorker = false;

struct Pool {
  std::atomic<int64_t> Tasks = 0;
  std::atomic<size_t> Threads = 0;

  std::mutex Mutex; ///< Guards all that follows, and changes to Threads.
  std::condition_variable Posted;
  std::deque<std::function<void()>> Waiting;
  size_t Free = 0;
};

constinit Pool *Current = nullptr;
constinit std::atomic<int64_t> Creators = 0;

[[gnu::constructor]] void createPool() {
  Current = new Pool;
  pthread_atfork(nullptr, nullptr, [] { Current = new Pool; });
}

/// Under OMP_PROC_BIND, libomp binds a thread that it meets to the main thread's place.
void meetLibomp() {
  cpu_set_t Cpus[8];
  const bool IsKnown = sched_getaffinity(0, sizeof Cpus, Cpus) == 0;
  omp_get_max_threads();
  if (IsKnown)
    sched_setaffinity(0, sizeof Cpus, Cpus);
}

void *serve(void *Argument) {
  Pool &All = *static_cast<Pool *>(Argument);
  IsWorker = true;
  std::unique_lock Held(All.Mutex); // By now its creator has set its affinity.
  for (bool IsNew = true;; Held.lock(), ++All.Free) {
    All.Posted.wait(Held, [&] { return !All.Waiting.empty(); });
    const std::function<void()> Work = std::move(All.Waiting.front());
    All.Waiting.pop_front();
    --All.Free;
    Held.unlock();
    // Not sooner: if another thread took its work, the program and libomp might have ended.
    if (std::exchange(IsNew, false))
      meetLibomp();
    Work();
  }
}

void addWorker(Pool &All) {
  // A region that falls back to the host needs the stack that OMP_STACKSIZE promises.
  if (const auto Thread =
          startBackgroundThread("ferry-nowait", serve, &All, kmp_get_stacksize_s())) {
    pthread_detach(*Thread);
    ++All.Threads, ++All.Free;
  }
}

} // namespace

bool areAvailable() {
  Pool &All = *Current;
  if (All.Threads == 0) {
    const std::lock_guard Held(All.Mutex);
    if (All.Threads == 0)
      addWorker(All);
  }
  return !IsWorker && All.Threads > 0;
}

void post(std::function<void()> Work) {
  Pool &All = *Current;
  {
    const std::lock_guard Held(All.Mutex);
    All.Waiting.push_back(std::move(Work));
    if (All.Waiting.size() > All.Free && All.Threads < TaskPaths::FanWidth)
      addWorker(All);
  }
  All.Posted.notify_one();
}

void beginTask() { ++Current->Tasks; }

void endTask() { --Current->Tasks; }

void addCreator() { ++Creators; }

void dropCreator() { --Creators; }

bool haveTasksOrCreators() { return Current->Tasks > 0 || Creators > 0; }

} // namespace ferry::workers
