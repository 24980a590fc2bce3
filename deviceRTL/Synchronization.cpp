/// \file
/// Barrier, flush, single, masked and critical.
#include "deviceRTL/Barrier.h"
#include "deviceRTL/Context.h"
#include "deviceRTL/Lock.h"
#include "deviceRTL/Malloc.h"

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

// Clang keeps a warp's lanes in step around a critical region with these. The lock needs neither,
// and to wait for the lanes that were active before a spin loop can hang an H200.
uint64_t __kmpc_warp_active_thread_mask() { return 0; }
void __kmpc_syncwarp(uint64_t) {}

FERRY_SHARED uintptr_t __ferry_region_block;

/// Gives all threads of the region one block. A barrier must follow before the next call.
void *__ferry_allocate_for_region(size_t Bytes, size_t Alignment) {
  if (context().Threads == 1)
    return nullptr;
  if (context().Thread == 0)
    arch::shared(__ferry_region_block) =
        reinterpret_cast<uintptr_t>(__ferry_allocate_variable(Bytes, Alignment));
  barrier();
  return reinterpret_cast<void *>(arch::shared(__ferry_region_block));
}

void __ferry_free_for_region(void *Block) {
  if (context().Thread == 0)
    __ferry_free(Block);
}

struct Placement {
  uint64_t Offset;
  uint64_t Bytes;
  uint64_t IsObject; ///< Of a class or an array that holds pointers.
};

/// List points to Count private variables. A thread cannot reach another's stack, so the one that
/// ran the `single` copies them to Room. Copies is space for a list of those.
void __ferry_copy_private(void **List, void **Copies, char *Room, const Placement *Places,
                          uint32_t Count, void (*Assign)(void **To, void **From),
                          int32_t RanSingle) {
  if (context().Threads == 1)
    return;
  for (uint32_t I = 0; I < Count; ++I) {
    const auto [Offset, Bytes, IsObject] = Places[I];
    Copies[I] = Room + Offset;
    if (!RanSingle)
      continue;
    __builtin_memcpy(Copies[I], List[I], Bytes);
    // An object may point into itself, as a small vector does.
    auto *Words = static_cast<uintptr_t *>(Copies[I]);
    for (uint64_t Word = 0; IsObject && Word < Bytes / sizeof *Words; ++Word)
      if (const uintptr_t Within = Words[Word] - reinterpret_cast<uintptr_t>(List[I]);
          Within <= Bytes)
        Words[Word] = reinterpret_cast<uintptr_t>(Copies[I]) + Within;
  }
  barrier();
  if (!RanSingle)
    Assign(List, Copies);
  barrier();
}

} // extern "C"
