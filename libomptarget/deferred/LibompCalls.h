/// \file
/// The functions of libomp's that deferred work calls, and that Ferry does not stand in for.
#ifndef FERRY_DEFERRED_LIBOMPCALLS_H
#define FERRY_DEFERRED_LIBOMPCALLS_H

#include "abi/ClangAbi.h"
#include "libomptarget/runtime/Chain.h"
#include "libomptarget/runtime/TaskPaths.h"

namespace ferry {

/// Of __kmpc_omp_task_alloc. An undeferred task runs as soon as its dependences allow.
enum TaskFlags : int32_t { UntiedTask = 0, TiedTask = 1, UndeferredTask = 4, DetachableTask = 64 };

inline constexpr clang::Location Nowhere{{}, ";unknown;unknown;0;0;;"};

extern "C" {
void __kmpc_end_taskgroup(const clang::Location *Where, int32_t Thread);
int32_t __kmpc_global_thread_num(const clang::Location *Where);
void **__kmpc_omp_get_target_async_handle_ptr(int32_t Thread);
TaskRecord *__kmpc_omp_task_alloc(const clang::Location *Where, int32_t Thread, int32_t Flags,
                                  size_t RecordBytes, size_t SharedBytes,
                                  TaskRecord::Routine Entry);
int32_t __kmpc_omp_taskyield(const clang::Location *Where, int32_t Thread, int EndsPart);
void __kmpc_omp_wait_deps(const clang::Location *Where, int32_t Thread, int32_t Count,
                          Dependence *Needs, int32_t NoAliasCount, Dependence *NoAliasNeeds);
void __kmpc_set_thread_limit(const clang::Location *Where, int32_t Thread, int32_t Limit);
void *__kmpc_task_allow_completion_event(const clang::Location *Where, int32_t Thread,
                                         TaskRecord *Record);
void omp_fulfill_event(void *Event);
int omp_get_ancestor_thread_num(int Level);
int omp_get_cancellation();
int omp_get_level();
int omp_get_max_threads();
int omp_get_team_num();
int omp_get_thread_limit();
int omp_in_explicit_task();
int omp_in_final();
void omp_set_num_threads(int Count);
}

} // namespace ferry

#endif // FERRY_DEFERRED_LIBOMPCALLS_H
