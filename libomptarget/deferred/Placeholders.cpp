#include "libomptarget/deferred/Placeholders.h"

#include "libomptarget/deferred/Tasks.h"
#include "libomptarget/process/Libomp.h"
#include "libomptarget/process/Workers.h"

#include "llvm/Support/SaveAndRestore.h"

#include <chrono>
#include <thread>

namespace ferry {
namespace {

using namespace std::chrono_literals;

constexpr size_t BatchSize = 128;
constexpr unsigned MaxNestedEnds = 256;
constexpr int MaxNestedWaits = 16;

struct Placeholder {
  TaskRecord Header;
  /// Atomic, since a race detector cannot see how libomp passes records between threads.
  std::atomic<std::shared_ptr<Job> *> Work;
};

std::shared_ptr<Job> startJobOf(TaskRecord *Record) {
  const std::unique_ptr<std::shared_ptr<Job>> Work(reinterpret_cast<Placeholder *>(Record)->Work);
  (*Work)->start();
  return std::move(*Work);
}

/// Leaves the thread free: the worker completes the task.
int32_t detach(int32_t Thread, TaskRecord *Record) {
  const auto MakeEvent = [&] {
    return __kmpc_task_allow_completion_event(&Nowhere, Thread, Record);
  };
  // libomp runs the successors of a task that ends here by recursion, so now and then one ends
  // later.
  static constinit thread_local unsigned Ends = 0;
  if (!startJobOf(Record)->fulfilAtEnd(MakeEvent) && ++Ends % MaxNestedEnds == 0)
    workers::post([Event = MakeEvent()] {
      std::this_thread::sleep_for(1us);
      omp_fulfill_event(Event);
    });
  return 0;
}

/// Keeps the thread until the job is done, and runs other tasks on it meanwhile.
int32_t block(int32_t Thread, TaskRecord *Record) {
  static constinit thread_local int Depth = 0;
  const llvm::SaveAndRestore Nested(Depth, Depth + 1);
  const auto Drowsy = std::chrono::steady_clock::now() + 5ms;
  for (const std::shared_ptr<Job> Work = startJobOf(Record); !Work->isDone();) {
    if (Depth <= MaxNestedWaits)
      __kmpc_omp_taskyield(&Nowhere, Thread, 0);
    if (std::chrono::steady_clock::now() < Drowsy)
      std::this_thread::yield();
    else
      std::this_thread::sleep_for(1us);
  }
  return 0;
}

void submitTask(const clang::Location *Where, int32_t Thread, int32_t Flags,
                TaskRecord::Routine Entry, std::shared_ptr<Job> Work,
                llvm::SmallVector<Dependence, 8> Needs) {
  static const auto SubmitAfter = FERRY_IN_LIBOMP(__kmpc_omp_task_with_deps);
  TaskRecord *Record = __kmpc_omp_task_alloc(Where, Thread, Flags, sizeof(Placeholder), 0, Entry);
  reinterpret_cast<Placeholder *>(Record)->Work = new std::shared_ptr(std::move(Work));
  SubmitAfter(Where, Thread, Record, static_cast<int32_t>(Needs.size()), Needs.data(), 0, nullptr);
}

/// An address that no program has: a batch's own for 0, and then those of its members.
intptr_t token(bool Batch, size_t Member) {
  return (intptr_t{1} << 62) + static_cast<intptr_t>(2 * Member + Batch) * 4;
}

} // namespace

void Placeholders::submit(const clang::Location *Where, int32_t Thread, std::shared_ptr<Job> Work,
                          llvm::SmallVector<Dependence, 8> Needs) {
  // A barrier would not wait for a detached child of such a task.
  if (omp_in_explicit_task())
    return submitTask(Where, Thread, UntiedTask, block, std::move(Work), std::move(Needs));

  Batches[Current].push_back(Work);
  const intptr_t Batch = token(Current, 0), Own = token(Current, Batches[Current].size());
  // Untied, since libomp leaves its completion to any thread of the team.
  Needs.push_back({Own, 0, Dependence::InOut});
  submitTask(Where, Thread, UntiedTask | UndeferredTask | DetachableTask, detach, Work, Needs);
  // A detached task counts as complete before its successors are released, and a barrier that ends
  // in between would lose them. So a second task follows it, and is what the others wait for.
  Needs.push_back({Batch, 0, Dependence::In});
  submitTask(Where, Thread, UntiedTask | DetachableTask, block, std::move(Work), std::move(Needs));
  if (Batches[Current].size() >= BatchSize)
    completeOldOnes(Thread);
}

void Placeholders::completeOldOnes(int32_t Thread) {
  std::vector<std::shared_ptr<Job>> &Old = Batches[!Current];
  std::shared_ptr<Job> Last;
  for (; !Old.empty() && Old.back()->isDone(); Old.pop_back())
    Last = std::move(Old.back());
  if (!Old.empty())
    return;
  Current = !Current;
  if (!Last)
    return;
  // Not `taskwait depend`, at which libomp may abort on a team's thread if a tool is active.
  static const auto BeginGroup = FERRY_IN_LIBOMP(__kmpc_taskgroup);
  BeginGroup(&Nowhere, Thread);
  submitTask(&Nowhere, Thread, UntiedTask | DetachableTask, block, std::move(Last),
             {{token(Current, 0), 0, Dependence::InOut}});
  __kmpc_end_taskgroup(&Nowhere, Thread);
}

} // namespace ferry
