/// \file
/// Explicit tasks. Each runs at once on the thread that creates it, which OpenMP allows and which
/// meets every dependence, so nothing is ever waited for. The pass plugin puts a task on its
/// creator's stack and names its entry directly (compiler/lower/Tasks.h).
#include "deviceRTL/Context.h"
#include "deviceRTL/Schedule.h"

using namespace ferry;

struct Task;
using TaskFunction = int32_t (*)(int32_t, Task *);

/// The start of Clang's record. Only a taskloop's has the bounds.
struct Task {
  void *Shareds;
  TaskFunction Entry;
  int32_t Part; ///< Where an untied task resumes.
  TaskFunction Destroy;
  void *Priority;
  uint64_t Lower;
  uint64_t Upper;
};

/// What a task must give back to its creator.
struct SuspendedTask {
  Controls Settings;
  TaskKind Kind;
};
static_assert(sizeof(SuspendedTask) <= abi::ContextBytes);

namespace {

enum TaskFlags : uint32_t { Tied = 1, Final = 2, HasDestructors = 8 };
enum TaskloopSchedule : int32_t { Unspecified, Grainsize, NumTasks };

} // namespace

extern "C" {

void __ferry_create_task(Task *New, void *Shareds) {
  New->Shareds = Shareds;
  New->Part = 0;
}

void __ferry_begin_task(SuspendedTask *Creator, uint32_t Flags) {
  Context &Now = context();
  *Creator = {Now.Settings, Now.Task};
  if (Now.Task != TaskKind::Final)
    Now.Task = Flags & Final ? TaskKind::Final : TaskKind::Explicit;
}

/// Follows the first call of Entry.
void __ferry_end_task(const SuspendedTask *Creator, uint32_t Flags, Task *Own, TaskFunction Entry) {
  // An untied task returns at each scheduling point, having moved on to its next part.
  for (int32_t Ran = 0; !(Flags & Tied) && Own->Part != Ran; Entry(0, Own))
    Ran = Own->Part;
  if (Flags & HasDestructors)
    Own->Destroy(0, Own);
  context().Settings = Creator->Settings;
  context().Task = Creator->Kind;
}

/// Runs the loop as copies of Pattern, made at Copy, which has room for Bytes.
void __ferry_taskloop(Task *Pattern, Task *Copy, uint64_t Bytes, uint32_t Flags, TaskFunction Entry,
                      void (*Duplicate)(Task *To, Task *From, int32_t IsLast),
                      TaskloopSchedule Schedule, uint64_t Amount, int32_t Strict) {
  uint64_t Span = Pattern->Upper - Pattern->Lower;
  bool Empty = static_cast<int64_t>(Span) < 0;
  bool Exact = Schedule == Grainsize && Strict;
  uint64_t Count = Schedule == Unspecified || !Amount ? 1
                   : Schedule == NumTasks             ? Amount
                   : Exact                            ? Span / Amount + 1
                                                      : (Span + 1) / Amount;
  Count = Empty ? 0 : Count == 0 ? 1 : Count > Span ? Span + 1 : Count;
  for (uint64_t I = 0; I < Count && !context().CancelledGroups; ++I) {
    Share<uint64_t> Part =
        Exact ? chunkedShare(Span, I, Count, Amount) : blockShare(Span, I, Count);
    __builtin_memcpy(Copy, Pattern, Bytes);
    Copy->Lower = Pattern->Lower + Part.First;
    Copy->Upper = Pattern->Lower + Part.Last;
    if (Duplicate)
      Duplicate(Copy, Pattern, Part.OwnsEnd);
    SuspendedTask Creator{};
    __ferry_begin_task(&Creator, Flags);
    Entry(0, Copy);
    __ferry_end_task(&Creator, Flags, Copy, Entry);
  }
  if (Flags & HasDestructors)
    Pattern->Destroy(0, Pattern);
}

/// Is left only where an untied task asks to go on, which __ferry_end_task sees to.
int32_t __kmpc_omp_task(void *, int32_t, Task *) { return 0; }

int32_t __kmpc_omp_taskwait(void *, int32_t) { return 0; }
void __kmpc_omp_taskwait_deps_51(void *, int32_t, int32_t, void *, int32_t, void *, int32_t) {}
int32_t __kmpc_omp_taskyield(void *, int32_t, int32_t) { return 0; }
int32_t __kmpc_omp_reg_task_with_affinity(void *, int32_t, Task *, int32_t, void *) { return 0; }

// The tasks of one reduction all run on one thread, so they can update its item directly.
void *__kmpc_taskred_init(int32_t, int32_t, void *) { return nullptr; }
void *__kmpc_taskred_modifier_init(void *, int32_t, int32_t, int32_t, void *) { return nullptr; }
void __kmpc_task_reduction_modifier_fini(void *, int32_t, int32_t) {}
void *__kmpc_task_reduction_get_th_data(int32_t, void *, void *Item) { return Item; }

int omp_in_final() { return context().Task == TaskKind::Final; }
int omp_in_explicit_task() { return context().Task != TaskKind::Implicit; }

} // extern "C"
