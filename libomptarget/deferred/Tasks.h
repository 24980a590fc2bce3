/// \file
/// The functions of libomp's that Ferry stands in for, when it comes first in the link order. They
/// are those that create a deferred target task, or change what a later one must be ordered with.
/// Waiting stays libomp's business, since each chain is a task of libomp's.
#ifndef FERRY_DEFERRED_TASKS_H
#define FERRY_DEFERRED_TASKS_H

#include "abi/ClangAbi.h"
#include "libomptarget/process/Export.h"
#include "libomptarget/runtime/Chain.h"
#include "libomptarget/runtime/TaskPaths.h"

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

// These remain libomp's.
extern "C" int32_t __kmpc_global_thread_num(const ferry::clang::Location *Where);
extern "C" int32_t __kmpc_omp_taskwait(const ferry::clang::Location *Where, int32_t Thread);
extern "C" void __kmpc_omp_wait_deps(const ferry::clang::Location *Where, int32_t Thread,
                                     int32_t Count, ferry::Dependence *Needs, int32_t NoAliasCount,
                                     ferry::Dependence *NoAliasNeeds);

#endif // FERRY_DEFERRED_TASKS_H
