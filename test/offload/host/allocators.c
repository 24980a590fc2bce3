// OpenMP's allocators in host code.
// RUN: %t
#include "check.h"

#include <stdint.h>

enum { N = 1000 };

CASE(AllocatorForTheDefaultSpace) {
  omp_alloctrait_t Aligned = {omp_atk_alignment, 4096};
  omp_allocator_handle_t Pages = omp_init_allocator(omp_default_mem_space, 1, &Aligned);
  void *Block = omp_alloc(10, Pages);
  CHECK(Block);
  CHECK_EQ((uintptr_t)Block % 4096, 0);
  omp_free(Block, Pages);
  omp_destroy_allocator(Pages);
}

static void useOnBothSides(omp_allocator_handle_t From) {
  int *Data = omp_alloc(N * sizeof(int), From);
  for (int I = 0; I < N; ++I)
    Data[I] = I;
#pragma omp target teams distribute parallel for is_device_ptr(Data)
  for (int I = 0; I < N; ++I)
    Data[I] *= 3;
  CHECK_EACH(N, Data[I], 3 * I);
  omp_free(Data, From);
}

CASE(PinnedMemoryServesBothSides) { useOnBothSides(llvm_omp_target_host_mem_alloc); }

CASE(ManagedMemoryServesBothSides) { useOnBothSides(llvm_omp_target_shared_mem_alloc); }

CASE(DeviceMemoryFromAnAllocator) {
  int Got[N], *Data = omp_alloc(sizeof Got, llvm_omp_target_device_mem_alloc);
#pragma omp target teams distribute parallel for is_device_ptr(Data)
  for (int I = 0; I < N; ++I)
    Data[I] = -I;
  omp_target_memcpy(Got, Data, sizeof Got, 0, 0, omp_get_initial_device(), 0);
  CHECK_EACH(N, Got[I], -I);
  omp_free(Data, llvm_omp_target_device_mem_alloc);
}

CASE(PinnedTraitGivesMemoryThatMapsAsAnyOther) {
  enum { Large = 1 << 18 };
  omp_alloctrait_t Pinned = {omp_atk_pinned, omp_atv_true};
  omp_allocator_handle_t Locked = omp_init_allocator(omp_default_mem_space, 1, &Pinned);
  for (int Round = 0; Round < 3; ++Round) {
    int *Data = omp_alloc(Large * sizeof(int), Locked);
    for (int I = 0; I < Large; ++I)
      Data[I] = I;
#pragma omp target teams distribute parallel for map(Data[0 : Large])
    for (int I = 0; I < Large; ++I)
      Data[I] += Round;
    CHECK_EACH(Large, Data[I], I + Round);
    omp_free(Data, Locked);
  }
  omp_destroy_allocator(Locked);
}
