#include "libomptarget/deferred/Tasks.h"

#include "libomptarget/deferred/Flight.h"
#include "libomptarget/process/HiddenHelpers.h"
#include "libomptarget/process/Process.h"
#include "libomptarget/support/Messages.h"
#include "libomptarget/support/PerThread.h"

#include <dlfcn.h>
#include <pthread.h>

using namespace ferry;

extern "C" {
void **__kmpc_omp_get_target_async_handle_ptr(int32_t Thread);
TaskRecord *__kmpc_omp_task_alloc(const clang::Location *Where, int32_t Thread, int32_t Flags,
                                  size_t RecordBytes, size_t SharedBytes,
                                  TaskRecord::Routine Entry);
void __kmpc_set_thread_limit(const clang::Location *Where, int32_t Thread, int32_t Limit);
int omp_get_ancestor_thread_num(int Level);
int omp_get_cancellation();
int omp_get_default_device();
int omp_get_level();
int omp_get_max_threads();
int omp_get_team_num();
int omp_get_thread_limit();
int omp_in_explicit_task();
}

namespace {

constexpr int32_t TiedTask = 1;
constexpr int32_t TaskNotSuspended = 0;
constexpr clang::Location Nowhere{{}, ";unknown;unknown;0;0;;"};

/// libomp's own versions of the functions in Tasks.h.
class Libomp {
  void *const Library = dlopen(helpers::openmpLibrary()->l_name, RTLD_LAZY | RTLD_NOLOAD);
  void *const Program = dlopen(nullptr, RTLD_LAZY);
  bool IsShadowed = true;

  template <typename Function> Function *find(Function &Ours, const char *Name) {
    void *Theirs = Library ? dlsym(Library, Name) : nullptr;
    if (!Theirs)
      fatal(llvm::Twine("cannot find ") + Name + " in " + helpers::openmpLibrary()->l_name +
            "; use libomp 19 or later");
    IsShadowed &= dlsym(Program, Name) == reinterpret_cast<void *>(&Ours);
    return reinterpret_cast<Function *>(Theirs);
  }

public:
#define FERRY_ORIGINAL(Field, Name) decltype(Name) *const Field = find(Name, #Name)
  FERRY_ORIGINAL(AllocateTargetTask, __kmpc_omp_target_task_alloc);
  FERRY_ORIGINAL(Submit, __kmpc_omp_task);
  FERRY_ORIGINAL(SubmitAfter, __kmpc_omp_task_with_deps);
  FERRY_ORIGINAL(BeginTaskgroup, __kmpc_taskgroup);
#undef FERRY_ORIGINAL

  /// Whether the calls of every library in the process come to Ferry.
  bool isShadowed() const { return IsShadowed; }
};

const Libomp &libomp() {
  static const Libomp Found;
  return Found;
}

/// Cancellation would discard a chain without closing it.
bool formsChains() {
  static const bool Answer =
      libomp().isShadowed() && settings().uses(Trick::Chaining) && !omp_get_cancellation();
  return Answer;
}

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
    ~Waiter() {
      if (MustAwaitTasks && isInitialTask())
        __kmpc_omp_taskwait(&Nowhere, __kmpc_global_thread_num(&Nowhere));
    }
  };
  if (MustAwaitTasks || !hasInitialTask())
    return;
  MustAwaitTasks = true;
  thread_local Waiter AtEnd;
}

/// Lies before the shared variables of a task that goes to the hidden helpers.
struct HelperPrefix {
  TaskRecord::Routine Entry;
  void *Padding = nullptr; ///< Keeps their alignment.
};

int32_t runOnHelper(int32_t Thread, TaskRecord *Record) {
  const int32_t Result = static_cast<HelperPrefix *>(Record->Shareds)[-1].Entry(Thread, Record);
  helpers::endTask();
  return Result;
}

/// As __kmpc_omp_target_task_alloc, in libomp.
TaskRecord *allocateInLibomp(const clang::Location *Where, int32_t Thread, int32_t Flags,
                             size_t RecordBytes, size_t SharedBytes, TaskRecord::Routine Entry,
                             int64_t Device) {
  TaskRecord *Record = nullptr;
  if (helpers::beginTask()) {
    const auto Allocate = [&] {
      Record = libomp().AllocateTargetTask(Where, Thread, Flags, RecordBytes,
                                           sizeof(HelperPrefix) + SharedBytes, runOnHelper, Device);
      Record->Shareds = new (Record->Shareds) HelperPrefix{Entry} + 1;
    };
    // The first starts the helpers, and libomp takes any thread that starts meanwhile for one.
    static constinit std::atomic<bool> IsFirst = true;
    if (!IsFirst)
      Allocate();
    else if (runtime().whileCpuDevicesRest(Allocate))
      IsFirst = false;
    else
      helpers::endTask();
  }
  return Record ? Record
                : __kmpc_omp_task_alloc(Where, Thread, Flags, RecordBytes, SharedBytes, Entry);
}

/// The record of the task that stands for a chain in libomp.
struct ChainRecord {
  TaskRecord Header;
  std::shared_ptr<Chain> Tasks;
};

int32_t runChain(int32_t Thread, TaskRecord *Record) {
  std::shared_ptr<Chain> Tasks = std::move(reinterpret_cast<ChainRecord *>(Record)->Tasks);
  const int ThreadLimit = omp_get_thread_limit();
  Flight Launched;
  std::vector<TargetTask> Batch;
  do {
    while (Tasks->take(Batch))
      for (const TargetTask &Task : Batch) {
        Launched.run(Task, Thread);
        // A body's thread_limit clause has changed the task that the next body shares.
        if (omp_get_thread_limit() != ThreadLimit)
          __kmpc_set_thread_limit(&Nowhere, Thread, ThreadLimit);
      }
    Launched.land();
  } while (!Tasks->tryToClose());
  return 0;
}

/// A target task that Clang's code is still filling in.
struct Draft {
  TargetTask Task;
  int64_t Device;
};

/// What a thread that creates target tasks keeps.
class Creator {
public:
  TaskRecord *draft(Draft Fresh) { return Drafts.emplace_back(std::move(Fresh)).Task.record(); }
  /// Returns false if the record is libomp's.
  bool submit(const clang::Location *Where, int32_t Thread, TaskRecord *Record, Dependences Needs);

  TaskPaths Paths;

private:
  /// More than one only if a copy constructor or a `depend` clause itself creates tasks.
  llvm::SmallVector<Draft, 1> Drafts;
};

/// libomp drops the parent's tasks in a forked child, so their chains would never run there.
[[gnu::constructor]] void watchForks() {
  pthread_atfork(nullptr, nullptr, [] {
    PerThread<Creator>::abandon();
    MustAwaitTasks = false;
  });
}

/// The handle lies in the current task's descriptor, which libomp keeps while it has children.
TaskOrigin currentOrigin(int32_t Thread) {
  return {__kmpc_omp_get_target_async_handle_ptr(Thread), omp_get_default_device(),
          omp_get_max_threads()};
}

void startChain(const clang::Location *Where, int32_t Thread, Draft First,
                const TaskPaths::Advice &Advice) {
  auto Tasks = std::make_shared<Chain>(std::move(First.Task));
  if (Advice.Latest)
    *Advice.Latest = Tasks;
  // libomp writes to the list, and may run tasks that change the paths before it returns.
  llvm::SmallVector<Dependence, 8> Carried(Advice.Carried);
  TaskRecord *Record =
      allocateInLibomp(Where, Thread, TiedTask, sizeof(ChainRecord), 0, runChain, First.Device);
  std::construct_at(&reinterpret_cast<ChainRecord *>(Record)->Tasks, std::move(Tasks));
  if (Carried.empty())
    libomp().Submit(Where, Thread, Record);
  else
    libomp().SubmitAfter(Where, Thread, Record, static_cast<int32_t>(Carried.size()),
                         Carried.data(), 0, nullptr);
}

bool Creator::submit(const clang::Location *Where, int32_t Thread, TaskRecord *Record,
                     Dependences Needs) {
  auto *Found = llvm::find_if(Drafts, [&](Draft &Each) { return Each.Task.record() == Record; });
  if (Found == Drafts.end())
    return false;
  Draft Ready = std::move(*Found);
  Drafts.erase(Found);
  TaskOrigin Origin = currentOrigin(Thread);
  TaskPaths::Advice Advice =
      Needs.empty() ? Paths.addIndependent(Origin, reinterpret_cast<const void *>(Record->Entry),
                                           Ready.Device)
                    : Paths.add(Origin, Needs);
  if (!Advice.MayJoin || !(*Advice.Latest)->append(Ready.Task))
    startChain(Where, Thread, std::move(Ready), Advice);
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
  awaitTasksAtEnd();
  if (!formsChains())
    return allocateInLibomp(Where, Thread, Flags, RecordBytes, SharedBytes, Entry, Device);
  return PerThread<Creator>::get().draft({TargetTask(RecordBytes, SharedBytes, Entry), Device});
}

int32_t __kmpc_omp_task(const clang::Location *Where, int32_t Thread, TaskRecord *Record) {
  if (Creator *Mine = PerThread<Creator>::find(); Mine && Mine->submit(Where, Thread, Record, {}))
    return TaskNotSuspended;
  // This is also how an untied task leaves the thread, to create tasks where it cannot see them.
  cutAllPaths();
  return libomp().Submit(Where, Thread, Record);
}

int32_t __kmpc_omp_task_with_deps(const clang::Location *Where, int32_t Thread, TaskRecord *Record,
                                  int32_t Count, Dependence *Needs, int32_t NoAliasCount,
                                  Dependence *NoAliasNeeds) {
  if (Creator *Mine = PerThread<Creator>::find()) {
    llvm::SmallVector<Dependence, 8> All(Needs, Needs + Count);
    All.append(NoAliasNeeds, NoAliasNeeds + NoAliasCount);
    if (Mine->submit(Where, Thread, Record, All))
      return TaskNotSuspended;
    Mine->Paths.cut(All);
  }
  return libomp().SubmitAfter(Where, Thread, Record, Count, Needs, NoAliasCount, NoAliasNeeds);
}

// The group's end needs nothing: it waits for the group's chains, which closes them.
void __kmpc_taskgroup(const clang::Location *Where, int32_t Thread) {
  cutAllPaths();
  libomp().BeginTaskgroup(Where, Thread);
}
