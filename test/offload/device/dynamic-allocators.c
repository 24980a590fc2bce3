// Variables whose allocator is made on the device, from traits that are computed there.
// RUN: %t
#pragma omp requires dynamic_allocators
#include "check.h"

static int offBy(const void *Address, int Bytes) {
  const volatile uintptr_t Number = (uintptr_t)Address;
  return (int)(Number % Bytes);
}

static int inFunction(omp_allocator_handle_t Given, int Bytes) {
  int Rests = 0;
  for (int Turn = 1; Turn < 4; ++Turn) {
    char One = (char)Turn, Many[Turn];
#pragma omp allocate(One, Many) allocator(Given)
    Many[Turn - 1] = One;
    Rests |= offBy(&One, Bytes) | offBy(Many, Bytes) | (Many[Turn - 1] - Turn);
  }
  return Rests;
}

CASE(AnAlignmentMayBeComputed) {
  for (int Bytes = 512; Bytes <= 8192; Bytes *= 4) {
    int Rests[3] = {1, 0, 0}, Sum = 0, Last = 0;
#pragma omp target map(Sum, Last)
    {
      omp_alloctrait_t Traits[] = {{omp_atk_alignment, (omp_uintptr_t)Bytes}};
      const omp_allocator_handle_t Made = omp_init_allocator(omp_default_mem_space, 1, Traits);
      Rests[0] = inFunction(Made, Bytes);
      int Shared = 3;
#pragma omp allocate(Shared) allocator(Made)
#pragma omp parallel for num_threads(4) reduction(+ : Sum) lastprivate(Last)                       \
    allocate(Made : Sum, Last)
      for (int I = 0; I < 10; ++I) {
        Sum += Shared, Last = I;
#pragma omp atomic
        Rests[1] |= offBy(&Shared, Bytes);
#pragma omp atomic
        Rests[2] |= offBy(&Sum, Bytes) | offBy(&Last, Bytes);
      }
      omp_destroy_allocator(Made);
    }
    CHECK_EACH(3, Rests[I], 0);
    CHECK_EQ(Sum, 30);
    CHECK_EQ(Last, 9);
  }
}
