// Allocators with traits, which `uses_allocators` makes for a region.
// RUN: %t
#include "check.h"

static int misalignment(int Bytes, omp_allocator_handle_t From) {
  void *Block = omp_alloc(8, From);
  const int Rest = Block ? (int)((uintptr_t)Block % Bytes) : -1;
  omp_free(Block, From);
  return Rest;
}

CASE(EachRegionHasItsOwnTraits) {
  const omp_alloctrait_t Narrow[] = {{omp_atk_alignment, 64}};
  const omp_alloctrait_t Wide[] = {{omp_atk_sync_hint, omp_atv_default}, {omp_atk_alignment, 256}};
  omp_allocator_handle_t One = omp_null_allocator, Other = omp_null_allocator;
  int Rests[5] = {1, 1, 1, 1, 1};
#pragma omp target uses_allocators(One(Narrow), Other(Wide))
  Rests[0] = misalignment(64, One) | misalignment(256, Other);
#pragma omp target uses_allocators(One(Wide))
#pragma omp parallel for
  for (int I = 1; I < 5; ++I)
    Rests[I] = misalignment(256, One);
  CHECK_EACH(5, Rests[I], 0);
  CHECK(One == omp_null_allocator);
}

static int restOf(const void *Address) {
  const volatile uintptr_t Number = (uintptr_t)Address;
  return (int)(Number % 1024);
}

CASE(VariablesHaveTheirAllocatorsAlignment) {
  const omp_alloctrait_t Traits[] = {{omp_atk_alignment, 1024}};
  omp_allocator_handle_t Own = omp_null_allocator;
  int Rests[2] = {1, 1};
  char Given = 1;
#pragma omp target uses_allocators(Own(Traits)) allocate(Own : Given) firstprivate(Given)
  Rests[0] = restOf(&Given);
#pragma omp target uses_allocators(Own(Traits))
  {
    char One = 1, Other = 2;
#pragma omp allocate(One, Other) allocator(Own)
    Rests[1] = restOf(&One) | restOf(&Other);
  }
  CHECK_EACH(2, Rests[I], 0);
}
