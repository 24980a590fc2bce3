/// \file
/// The functions of libomp's that Ferry stands in for: those that create a deferred target task, or
/// change what a later one must be ordered with. Waiting stays libomp's business.
///
/// libomp comes first in a program that uses it and opens a library of Ferry's. So a file with such
/// tasks calls each of these by a second name, with __tgt_ferry for __kmpc.
#ifndef FERRY_DEFERRED_TASKS_H
#define FERRY_DEFERRED_TASKS_H

#include "libomptarget/deferred/LibompCalls.h"
#include "libomptarget/process/Export.h"

FERRY_EXPORT ferry::TaskRecord *__kmpc_omp_target_task_alloc(const ferry::clang::Location *Where,
                                                             int32_t Thread, int32_t Flags,
                                                             size_t RecordBytes, size_t SharedBytes,
                                                             ferry::TaskRecord::Routine Entry,
                                                             int64_t Device);
FERRY_EXPORT int32_t __kmpc_omp_task(const ferry::clang::Location *Where, int32_t Thread,
                                     ferry::TaskRecord *Record);
FERRY_EXPORT int32_t __kmpc_omp_task_with_deps(const ferry::clang::Location *Where, int32_t Thread,
                                               ferry::TaskRecord *Record, int32_t Count,
                                               ferry::Dependence *Needs, int32_t NoAliasCount,
                                               ferry::Dependence *NoAliasNeeds);
FERRY_EXPORT void __kmpc_taskgroup(const ferry::clang::Location *Where, int32_t Thread);
FERRY_EXPORT int32_t __kmpc_omp_taskwait(const ferry::clang::Location *Where, int32_t Thread);

#endif // FERRY_DEFERRED_TASKS_H
