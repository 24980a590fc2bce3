/// \file
/// The calls that Clang emits for a construct with `nowait`.
#ifndef FERRY_TEST_HOST_FAKETASK_H
#define FERRY_TEST_HOST_FAKETASK_H

#include "libomptarget/deferred/Tasks.h"

#include <type_traits>

namespace ferry::test {

inline Dependence reads(const void *Item) {
  return {reinterpret_cast<intptr_t>(Item), 1, Dependence::In};
}
inline Dependence writes(const void *Item) {
  return {reinterpret_cast<intptr_t>(Item), 1, Dependence::InOut};
}

/// Each type of Body is a construct of its own.
template <typename Body> void defer(llvm::SmallVector<Dependence, 4> Needs, Body Run) {
  static_assert(std::is_trivially_destructible_v<Body>);
  auto Entry = [](int32_t, TaskRecord *Record) {
    (*static_cast<Body *>(Record->Shareds))();
    return 0;
  };
  int32_t Thread = __kmpc_global_thread_num(nullptr);
  TaskRecord *Record =
      __kmpc_omp_target_task_alloc(nullptr, Thread, 1, sizeof(TaskRecord), sizeof Run, Entry, -1);
  new (Record->Shareds) Body(Run);
  if (Needs.empty())
    __kmpc_omp_task(nullptr, Thread, Record);
  else
    __kmpc_omp_task_with_deps(nullptr, Thread, Record, static_cast<int32_t>(Needs.size()),
                              Needs.data(), 0, nullptr);
}

inline void taskwait() { __kmpc_omp_taskwait(nullptr, __kmpc_global_thread_num(nullptr)); }

} // namespace ferry::test

#endif // FERRY_TEST_HOST_FAKETASK_H
