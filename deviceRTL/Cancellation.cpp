/// \file
/// `cancel` and `cancellation point`. A thread that cancels goes to the end of the construct, and
/// leaves a mark for the others of its team. One that is alone in its region needs no mark.
#include "abi/KernelAbi.h"
#include "deviceRTL/Atomic.h"
#include "deviceRTL/Barrier.h"
#include "deviceRTL/DispatchedLoop.h"

using namespace ferry;
using abi::Cancellable;

struct CancellationMarks {
  uint32_t Region;
  uint32_t Loop;
};

extern "C" {
extern abi::DeviceEnvironment __ferry_device_environment;
FERRY_SHARED CancellationMarks __ferry_cancelled;
}

namespace {

bool isActivated() { return __ferry_device_environment.Cancellation; }
bool needsMarks() { return isActivated() && context().Threads > 1; }

uint32_t &markOf(Cancellable Kind) {
  CancellationMarks &Marks = arch::shared(__ferry_cancelled);
  return Kind == Cancellable::Parallel ? Marks.Region : Marks.Loop;
}

} // namespace

bool ferry::isRegionCancelled() {
  return context().canLoseThreads() && atomic::load(markOf(Cancellable::Parallel));
}

extern "C" {

int omp_get_cancellation() { return isActivated(); }

void __ferry_enter_cancellable_region() {
  if (!needsMarks())
    return;
  barrier(); // Threads of an earlier region may still be reading the mark.
  if (context().Thread == 0) {
    markOf(Cancellable::Parallel) = 0;
    resetShrinkingBarrier(context().Threads);
  }
  barrier();
  context().IsCancellable = true;
}

void __ferry_leave_cancellable_region() {
  if (context().canLoseThreads())
    leaveShrinkingBarrier();
}

void __ferry_enter_cancellable_loop() {
  if (!needsMarks())
    return;
  barrier();
  if (context().Thread == 0)
    markOf(Cancellable::Loop) = 0;
  setNextLoopApart();
  barrier();
}

int32_t __kmpc_cancel(void *, int32_t, Cancellable Kind) {
  if (!isActivated())
    return 0;
  if (Kind != Cancellable::Taskgroup && needsMarks())
    atomic::store(markOf(Kind), 1U);
  else if (Kind == Cancellable::Taskgroup && !context().CancelledGroups)
    context().CancelledGroups = 1;
  return 1;
}

int32_t __kmpc_cancellationpoint(void *, int32_t, Cancellable Kind) {
  if (Kind == Cancellable::Taskgroup)
    return context().CancelledGroups != 0;
  return needsMarks() && atomic::load(markOf(Kind));
}

int32_t __kmpc_cancel_barrier(void *, int32_t) {
  barrier();
  return isRegionCancelled();
}

// All the tasks of a group run on the thread that began it.
void __kmpc_taskgroup(void *, int32_t) {
  if (context().CancelledGroups)
    ++context().CancelledGroups;
}

void __kmpc_end_taskgroup(void *, int32_t) {
  if (context().CancelledGroups)
    --context().CancelledGroups;
}

} // extern "C"
