// OpenMP's allocators in device code.
// RUN: %t
#include "check.h"

#include <stdint.h>

CASE(BlocksAreAlignedClearedAndShared) {
  int Misaligned = -1, Sum = 0;
#pragma omp target map(Misaligned, Sum)
  {
    int *Values = omp_aligned_calloc(256, 1000, sizeof(int), omp_default_mem_alloc);
    Misaligned = (int)((uintptr_t)Values % 256);
#pragma omp parallel for
    for (int I = 0; I < 1000; ++I)
      Values[I] += I;
    Values = omp_realloc(Values, 100000, omp_default_mem_alloc, omp_default_mem_alloc);
    for (int I = 0; I < 1000; ++I)
      Sum += Values[I];
    omp_free(Values, omp_default_mem_alloc);
  }
  CHECK_EQ(Misaligned, 0);
  CHECK_EQ(Sum, 499500);
}

CASE(TraitsAreHonoured) {
  int Misaligned = -1, Refused = 0, ServedAgain = 0;
#pragma omp target map(Misaligned, Refused, ServedAgain)
  {
    omp_alloctrait_t Traits[] = {
        {omp_atk_alignment, 128}, {omp_atk_pool_size, 8192}, {omp_atk_fallback, omp_atv_null_fb}};
    omp_allocator_handle_t Pool = omp_init_allocator(omp_default_mem_space, 3, Traits);
    void *First = omp_alloc(5000, Pool);
    Misaligned = !First || (uintptr_t)First % 128;
    Refused = !omp_alloc(5000, Pool);
    omp_free(First, Pool);
    void *Second = omp_alloc(5000, Pool);
    ServedAgain = !!Second;
    omp_free(Second, Pool);
    omp_destroy_allocator(Pool);
  }
  CHECK_EQ(Misaligned, 0);
  CHECK_EQ(Refused, 1);
  CHECK_EQ(ServedAgain, 1);
}

CASE(AllocatedLocalsStayPrivate) {
  int Given = (int)atRunTime(23), Seen = 0, Wrong = 0;
#pragma omp target uses_allocators(omp_const_mem_alloc) allocate(omp_const_mem_alloc : Given)      \
    firstprivate(Given) map(Seen)
  Seen = Given;
  CHECK_EQ(Seen, 23);

#pragma omp target parallel num_threads(8) map(Wrong)
  {
    volatile int Mine = omp_get_thread_num();
#pragma omp allocate(Mine) allocator(omp_const_mem_alloc)
#pragma omp barrier
    add(&Wrong, Mine != omp_get_thread_num());
  }
  CHECK_EQ(Wrong, 0);
}

#define REDUCE_WITH(Allocator)                                                                                                      \
  OMP(target teams distribute parallel for reduction(+ : Sums, Count) uses_allocators(Allocator) allocate(Allocator : Sums, Count)) \
  for (int I = 0; I < 900; ++I)                                                                                                     \
    Sums[I % 3] += 2, ++Count;

CASE(ReductionsTakeAnyAllocator) {
  int Sums[3] = {0}, Count = 0;
  REDUCE_WITH(omp_cgroup_mem_alloc)
  REDUCE_WITH(omp_pteam_mem_alloc)
  CHECK_EACH(3, Sums[I], 1200);
  CHECK_EQ(Count, 1800);
}
