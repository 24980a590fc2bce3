/// \file
/// Barrier, flush, single, masked and critical.
#include "deviceRTL/Barrier.h"
#include "deviceRTL/Context.h"
#include "deviceRTL/Lock.h"

using namespace ferry;

extern "C" {

void __kmpc_barrier(void *, int32_t) { barrier(); }
void __kmpc_flush(void *) { arch::fenceInOrder(); }
/// Gives an atomic operation its memory order.
void __ferry_fence() { arch::fenceInOrder(); }

int32_t __kmpc_single(void *, int32_t) { return context().Thread == 0; }
void __kmpc_end_single(void *, int32_t) {}
int32_t __kmpc_master(void *, int32_t) { return context().Thread == 0; }
void __kmpc_end_master(void *, int32_t) {}
int32_t __kmpc_masked(void *, int32_t, uint32_t Filter) { return context().Thread == Filter; }
void __kmpc_end_masked(void *, int32_t) {}

// OpenMP asks for exclusion within a team only, but programs count on it across teams.
void __kmpc_critical(void *, int32_t, uint32_t *Name) { lock(*Name); }
void __kmpc_critical_with_hint(void *, int32_t, uint32_t *Name, uint32_t) { lock(*Name); }
void __kmpc_end_critical(void *, int32_t, uint32_t *Name) { unlock(*Name); }

// Clang lets a warp's lanes into a critical region one at a time, with these.
uint64_t __kmpc_warp_active_thread_mask() { return arch::activeLanes(); }
void __kmpc_syncwarp(uint64_t Lanes) { arch::syncLanes(Lanes); }

/// List points to Count private variables. A thread cannot reach another's stack, so the one that
/// ran the `single` leaves their bytes at Shared, an equally long list.
void __ferry_copy_private(void **List, void **Shared, const uint32_t *Sizes, uint32_t Count,
                          void (*Assign)(void **To, void **From), int32_t RanSingle) {
  if (context().Threads == 1)
    return;
  for (uint32_t I = 0; RanSingle && I < Count; ++I)
    __builtin_memcpy(Shared[I], List[I], Sizes[I]);
  barrier();
  if (!RanSingle)
    Assign(List, Shared);
  barrier();
}

} // extern "C"
