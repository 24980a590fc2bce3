/// \file
/// Barrier, flush, single, masked, critical and locks.
#include "deviceRTL/Barrier.h"
#include "deviceRTL/Context.h"
#include "deviceRTL/Lock.h"

using namespace ferry;

extern "C" {

void __kmpc_barrier(void *, int32_t) { barrier(); }
void __kmpc_flush(void *) { arch::fenceDevice(); }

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

void omp_init_lock(uint32_t *Lock) { *Lock = 0; }
void omp_init_lock_with_hint(uint32_t *Lock, uint32_t) { *Lock = 0; }
void omp_destroy_lock(uint32_t *) {}
void omp_set_lock(uint32_t *Lock) { lock(*Lock); }
void omp_unset_lock(uint32_t *Lock) { unlock(*Lock); }
int omp_test_lock(uint32_t *Lock) { return tryLock(*Lock); }

} // extern "C"
