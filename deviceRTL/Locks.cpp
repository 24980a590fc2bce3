/// \file
/// The omp_*_lock routines.
#include "deviceRTL/Context.h"
#include "deviceRTL/Lock.h"

using namespace ferry;

/// Fits omp_nest_lock_t.
struct NestLock {
  uint32_t Owner; ///< 0 when free.
  uint32_t Depth;
};

extern "C" {

void omp_init_lock(uint32_t *Lock) { *Lock = 0; }
void omp_init_lock_with_hint(uint32_t *Lock, uint32_t) { *Lock = 0; }
void omp_destroy_lock(uint32_t *) {}
void omp_set_lock(uint32_t *Lock) { lock(*Lock); }
void omp_unset_lock(uint32_t *Lock) { unlock(*Lock); }
int omp_test_lock(uint32_t *Lock) { return tryLock(*Lock); }

void omp_init_nest_lock(NestLock *Lock) { *Lock = {}; }
void omp_init_nest_lock_with_hint(NestLock *Lock, uint32_t) { *Lock = {}; }
void omp_destroy_nest_lock(NestLock *) {}

int omp_test_nest_lock(NestLock *Lock) {
  uint32_t Self = threadInGrid() % UINT32_MAX + 1;
  if (atomic::load(Lock->Owner) != Self && !atomic::replace(Lock->Owner, 0U, Self))
    return 0;
  arch::fenceDevice();
  return ++Lock->Depth;
}

void omp_set_nest_lock(NestLock *Lock) {
  while (!omp_test_nest_lock(Lock))
    arch::pause(256);
}

void omp_unset_nest_lock(NestLock *Lock) {
  if (--Lock->Depth == 0)
    unlock(Lock->Owner);
}

} // extern "C"
