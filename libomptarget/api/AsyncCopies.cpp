/// \file
/// The _async routines. Each makes a target task. One without dependences runs at once, as OpenMP
/// allows.
#include "libomptarget/api/Copies.h"
#include "libomptarget/api/Exports.h"
#include "libomptarget/deferred/Tasks.h"
#include "libomptarget/support/Messages.h"

#include <functional>
#include <vector>

using namespace ferry;

namespace {

struct Deferred {
  TaskRecord Header;
  std::function<int()> Work;
};

int32_t runDeferred(int32_t, TaskRecord *Record) {
  // Nobody is left to take a result, so a failure can only stop the program.
  if (std::exchange(reinterpret_cast<Deferred *>(Record)->Work, nullptr)() != 0)
    fatal("a copy that an _async routine had deferred has failed");
  return 0;
}

int runAfter(int Count, const Dependence *const *Objects, int Device, std::function<int()> Work) {
  if (Count <= 0 || !Objects)
    return Work();
  std::vector<Dependence> All;
  for (int Index = 0; Index < Count; ++Index) {
    // The record before an object's first holds their number.
    const Dependence *First = Objects[Index];
    All.insert(All.end(), First, First + First[-1].Address);
  }
  const int32_t Thread = __kmpc_global_thread_num(&Nowhere);
  TaskRecord *Record = __kmpc_omp_target_task_alloc(&Nowhere, Thread, TiedTask, sizeof(Deferred), 0,
                                                    runDeferred, Device);
  std::construct_at(&reinterpret_cast<Deferred *>(Record)->Work, std::move(Work));
  __kmpc_omp_task_with_deps(&Nowhere, Thread, Record, static_cast<int32_t>(All.size()), All.data(),
                            0, nullptr);
  return 0;
}

} // namespace

FERRY_EXPORT int omp_target_memcpy_async(void *To, const void *From, size_t Size, size_t ToOffset,
                                         size_t FromOffset, int ToDevice, int FromDevice, int Count,
                                         const Dependence *const *Objects) {
  const Routine Call = FERRY_THIS_ROUTINE;
  return runAfter(To && From ? Count : 0, Objects, ToDevice, [=] {
    return copyBytes(Call, To, From, Size, ToOffset, FromOffset, ToDevice, FromDevice);
  });
}

FERRY_EXPORT int omp_target_memcpy_rect_async(void *To, const void *From, size_t ElementSize,
                                              int Rank, const size_t *Volume,
                                              const size_t *ToOffsets, const size_t *FromOffsets,
                                              const size_t *ToDimensions,
                                              const size_t *FromDimensions, int ToDevice,
                                              int FromDevice, int Count,
                                              const Dependence *const *Objects) {
  const Routine Call = FERRY_THIS_ROUTINE;
  std::vector<size_t> Shape; // The caller's arrays may be gone when the task runs.
  for (const size_t *Each : {Volume, ToOffsets, FromOffsets, ToDimensions, FromDimensions}) {
    if (!To || !From || Rank < 1 || !Each)
      return copyRectangle(Call, To, From, ElementSize, Rank, Volume, ToOffsets, FromOffsets,
                           ToDimensions, FromDimensions, ToDevice, FromDevice);
    Shape.insert(Shape.end(), Each, Each + Rank);
  }
  return runAfter(Count, Objects, ToDevice, [=] {
    auto Part = [&](size_t Index) { return &Shape[Index * Rank]; };
    return copyRectangle(Call, To, From, ElementSize, Rank, Part(0), Part(1), Part(2), Part(3),
                         Part(4), ToDevice, FromDevice);
  });
}

FERRY_EXPORT void *omp_target_memset_async(void *Address, int Value, size_t Size, int Device,
                                           int Count, const Dependence *const *Objects) {
  const Routine Call = FERRY_THIS_ROUTINE;
  runAfter(Count, Objects, Device, [=] {
    const RoutineScope Within(Call);
    omp_target_memset(Address, Value, Size, Device);
    return 0;
  });
  return Address;
}
