/// \file
/// The _async routines. Each makes a target task, which OpenMP allows to run at once: it waits for
/// the task's dependences and then does the work.
#include "libomptarget/api/Copies.h"
#include "libomptarget/api/Exports.h"
#include "libomptarget/deferred/Tasks.h"

#include <vector>

using ferry::Dependence;

static void awaitDependences(int Count, const Dependence *const *Objects) {
  if (Count <= 0 || !Objects)
    return;
  std::vector<Dependence> All;
  for (int Index = 0; Index < Count; ++Index) {
    // The record before an object's first holds their number.
    const Dependence *First = Objects[Index];
    All.insert(All.end(), First, First + First[-1].Address);
  }
  static constexpr ferry::clang::Location Nowhere{{}, ";unknown;unknown;0;0;;"};
  __kmpc_omp_wait_deps(&Nowhere, __kmpc_global_thread_num(&Nowhere), All.size(), All.data(), 0,
                       nullptr);
}

FERRY_EXPORT int omp_target_memcpy_async(void *To, const void *From, size_t Size, size_t ToOffset,
                                         size_t FromOffset, int ToDevice, int FromDevice, int Count,
                                         const Dependence *const *Objects) {
  awaitDependences(Count, Objects);
  return ferry::copyBytes(FERRY_THIS_ROUTINE, To, From, Size, ToOffset, FromOffset, ToDevice,
                          FromDevice);
}

FERRY_EXPORT int omp_target_memcpy_rect_async(void *To, const void *From, size_t ElementSize,
                                              int Rank, const size_t *Volume,
                                              const size_t *ToOffsets, const size_t *FromOffsets,
                                              const size_t *ToDimensions,
                                              const size_t *FromDimensions, int ToDevice,
                                              int FromDevice, int Count,
                                              const Dependence *const *Objects) {
  awaitDependences(Count, Objects);
  return ferry::copyRectangle(FERRY_THIS_ROUTINE, To, From, ElementSize, Rank, Volume, ToOffsets,
                              FromOffsets, ToDimensions, FromDimensions, ToDevice, FromDevice);
}

FERRY_EXPORT void *omp_target_memset_async(void *Address, int Value, size_t Size, int Device,
                                           int Count, const Dependence *const *Objects) {
  awaitDependences(Count, Objects);
  const ferry::RoutineScope Within(FERRY_THIS_ROUTINE);
  return omp_target_memset(Address, Value, Size, Device);
}
