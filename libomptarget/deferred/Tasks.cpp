#include "libomptarget/deferred/Tasks.h"

#include "libomptarget/deferred/Bypass.h"
#include "libomptarget/deferred/JobOrder.h"
#include "libomptarget/deferred/Lanes.h"
#include "libomptarget/deferred/Placeholders.h"
#include "libomptarget/process/DefaultDevice.h"
#include "libomptarget/process/Libomp.h"
#include "libomptarget/process/Process.h"
#include "libomptarget/process/Workers.h"
#include "libomptarget/runtime/LoaderLock.h"
#include "libomptarget/runtime/ProcessExit.h"
#include "libomptarget/support/PerThread.h"

#include "llvm/ADT/DenseSet.h"

#include <pthread.h>

using namespace ferry;

namespace {

constexpr int32_t TaskNotSuspended = 0;

/// Whether an untied task has left a thread, whose records of its children the next one lacks.
constinit std::atomic<bool> TasksHaveMoved = false;

bool isInitialTask() { return omp_get_level() == 0 && !omp_in_explicit_task(); }

/// Whether the program, not libomp, has created this thread.
bool hasInitialTask() {
  for (int Level = omp_get_level(); Level > 0; --Level)
    if (omp_get_ancestor_thread_num(Level) != 0)
      return false;
  return omp_get_team_num() == 0;
}

/// Whether this thread has an initial task, and has created target tasks.
constinit thread_local bool MustAwaitTasks = false;

/// A thread, or the program, ends with its initial task's children complete. thread_local objects
/// are destroyed before any exit handler has run, such as the driver's.
void awaitTasksAtEnd() {
  struct Waiter {
    Waiter() { workers::addCreator(); }
    ~Waiter() {
      if (MustAwaitTasks && isInitialTask())
        __kmpc_omp_taskwait(&Nowhere, __kmpc_global_thread_num(&Nowhere));
      workers::dropCreator();
    }
  };
  if (MustAwaitTasks || !hasInitialTask())
    return;
  MustAwaitTasks = true;
  thread_local Waiter AtEnd;
}

/// A target task that Clang's code is still filling in.
struct Draft {
  TargetTask Task;
  int64_t Device;
  std::optional<lanes::Claim> Claimed;
};

void runAtOnce(const TargetTask &Task, std::optional<lanes::Lane> After, int32_t Thread) {
  if (After) {
    lanes::await(lanes::markEnd(After->Device, After->Number));
    lanes::await(lanes::pendingChanges(After->Device));
  }
  Task.run(Thread);
}

/// What a thread that creates target tasks, or tasks with dependences, keeps.
class Creator {
public:
  /// Whether a worker that runs this task might wait for the loader's lock while this thread has
  /// it.
  bool mayBlockLoader(TaskRecord::Routine Entry);
  TaskRecord *draft(Draft Fresh) { return Drafts.emplace_back(std::move(Fresh)).Task.record(); }
  /// Returns false if the record is libomp's.
  bool submit(const clang::Location *Where, int32_t Thread, TaskRecord *Record,
              llvm::MutableArrayRef<Dependence> Needs);

  TaskPaths Paths;
  JobOrder Order;

private:
  /// More than one only if a copy constructor or a `depend` clause itself creates tasks.
  llvm::SmallVector<Draft, 1> Drafts;
  Placeholders InLibomp;
  /// The bodies that workers have been given since the libraries last changed.
  llvm::DenseSet<const void *> Deferred;
  uint64_t Generation = 0;
};

/// libomp drops the parent's tasks in a forked child, so their chains would never run there.
[[gnu::constructor]] void watchForks() {
  pthread_atfork(nullptr, nullptr, [] {
    PerThread<Creator>::abandon();
    MustAwaitTasks = false;
  });
}

/// The handle lies in the current task's descriptor, which libomp keeps while it has children.
const void *currentTask(int32_t Thread) { return __kmpc_omp_get_target_async_handle_ptr(Thread); }

/// Only a body's first run loads a plugin or an image.
bool Creator::mayBlockLoader(TaskRecord::Routine Entry) {
  if (const uint64_t Now = runtime().generation(); std::exchange(Generation, Now) != Now)
    Deferred.clear();
  const auto *Body = reinterpret_cast<const void *>(Entry);
  if (Deferred.contains(Body))
    return false;
  if (isCalledByLoader())
    return true;
  Deferred.insert(Body);
  return false;
}

bool Creator::submit(const clang::Location *Where, int32_t Thread, TaskRecord *Record,
                     llvm::MutableArrayRef<Dependence> Needs) {
  auto *Found = llvm::find_if(Drafts, [&](Draft &Each) { return Each.Task.record() == Record; });
  if (Found == Drafts.end())
    return false;
  Draft Ready = std::move(*Found);
  Drafts.erase(Found);
  if (Ready.Claimed) {
    if (Ready.Claimed->For && !mayBlockLoader(Record->Entry))
      lanes::post(*Ready.Claimed->For, std::move(Ready.Task));
    else
      runAtOnce(Ready.Task, Ready.Claimed->For, Thread);
    return true;
  }
  // libomp's locks for `mutexinoutset` serve only tasks that keep their thread.
  for (Dependence &Each : Needs)
    if (Each.Kind == Dependence::Exclusive)
      Each.Kind = Dependence::InOut;

  static const bool UsesChains = settings().uses(Trick::Chaining);
  const bool SeesAll = seesAllTasks();
  const TaskOrigin Origin{currentTask(Thread), omp_get_default_device(), omp_get_max_threads()};
  const TaskPaths::Advice Advice =
      !UsesChains || !SeesAll ? TaskPaths::Advice{.Carried = Needs}
      : Needs.empty() ? Paths.addIndependent(Origin, reinterpret_cast<const void *>(Record->Entry),
                                             Ready.Device)
                      : Paths.add(Origin, Needs);
  if (Advice.MayJoin && (*Advice.Latest)->append(Ready.Task))
    return true;

  const auto Work = std::make_shared<Job>(std::move(Ready.Task), Origin);
  if (Advice.Latest)
    *Advice.Latest = Work;
  Order.add(Work, Origin.Parent, Advice.Carried,
            SeesAll && !(TasksHaveMoved && omp_in_explicit_task()));
  InLibomp.submit(Where, Thread, Work, llvm::to_vector<8>(Advice.Carried));
  return true;
}

void cutAllPaths() {
  if (Creator *Mine = PerThread<Creator>::find())
    Mine->Paths.cutAll();
}

} // namespace

TaskRecord *__kmpc_omp_target_task_alloc(const clang::Location *Where, int32_t Thread,
                                         int32_t Flags, size_t RecordBytes, size_t SharedBytes,
                                         TaskRecord::Routine Entry, int64_t Device) {
  Creator &Mine = PerThread<Creator>::get();
  if (lanes::NextTask)
    return Mine.draft({TargetTask(RecordBytes, SharedBytes, Entry), Device,
                       std::exchange(lanes::NextTask, std::nullopt)});
  awaitTasksAtEnd();
  // Cancellation would discard a placeholder and leave its job.
  static const bool MayBeCancelled = omp_get_cancellation();
  if (MayBeCancelled || omp_in_final() || isExiting() || Mine.mayBlockLoader(Entry) ||
      !workers::areAvailable())
    return __kmpc_omp_task_alloc(Where, Thread, Flags, RecordBytes, SharedBytes, Entry);
  return Mine.draft({TargetTask(RecordBytes, SharedBytes, Entry), Device});
}

int32_t __kmpc_omp_task(const clang::Location *Where, int32_t Thread, TaskRecord *Record) {
  static const auto InLibomp = FERRY_IN_LIBOMP(__kmpc_omp_task);
  if (Creator *Mine = PerThread<Creator>::find(); Mine && Mine->submit(Where, Thread, Record, {}))
    return TaskNotSuspended;
  // This is also how an untied task leaves the thread, to create tasks where it cannot see them.
  if (Record->Part != 0 && !TasksHaveMoved)
    TasksHaveMoved = true;
  cutAllPaths();
  return InLibomp(Where, Thread, Record);
}

int32_t __kmpc_omp_task_with_deps(const clang::Location *Where, int32_t Thread, TaskRecord *Record,
                                  int32_t Count, Dependence *Needs, int32_t NoAliasCount,
                                  Dependence *NoAliasNeeds) {
  static const auto InLibomp = FERRY_IN_LIBOMP(__kmpc_omp_task_with_deps);
  Creator &Mine = PerThread<Creator>::get();
  llvm::SmallVector<Dependence, 8> All(Needs, Needs + Count);
  All.append(NoAliasNeeds, NoAliasNeeds + NoAliasCount);
  if (Mine.submit(Where, Thread, Record, All))
    return TaskNotSuspended;
  Mine.Paths.cut(All);
  Mine.Order.addHostTask(currentTask(Thread), All);
  return InLibomp(Where, Thread, Record, Count, Needs, NoAliasCount, NoAliasNeeds);
}

// The group's end needs nothing: it waits for the group's chains, which closes them.
void __kmpc_taskgroup(const clang::Location *Where, int32_t Thread) {
  static const auto InLibomp = FERRY_IN_LIBOMP(__kmpc_taskgroup);
  cutAllPaths();
  InLibomp(Where, Thread);
}

int32_t __kmpc_omp_taskwait(const clang::Location *Where, int32_t Thread) {
  static const auto InLibomp = FERRY_IN_LIBOMP(__kmpc_omp_taskwait);
  const int32_t Result = InLibomp(Where, Thread);
  if (Creator *Mine = PerThread<Creator>::find())
    Mine->Order.forgetHostTasks(currentTask(Thread));
  return Result;
}

#define FERRY_SECOND_NAME(End)                                                                     \
  FERRY_EXPORT [[gnu::alias("__kmpc_" #End)]] decltype(__kmpc_##End) __tgt_ferry_##End
FERRY_SECOND_NAME(omp_target_task_alloc);
FERRY_SECOND_NAME(omp_task);
FERRY_SECOND_NAME(omp_task_with_deps);
FERRY_SECOND_NAME(taskgroup);
FERRY_SECOND_NAME(omp_taskwait);
