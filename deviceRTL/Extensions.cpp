/// \file
/// The routines of LLVM's <ompx.h>, for `ompx_bare` kernels, and dynamic shared memory.
#include "deviceRTL/Arch.h"

using namespace ferry;

extern "C" {

int ompx_thread_id(int Axis) { return arch::threadInBlock(Axis); }
int ompx_block_dim(int Axis) { return arch::blockSize(Axis); }
int ompx_block_id(int Axis) { return arch::blockInGrid(Axis); }
int ompx_grid_dim(int Axis) { return arch::gridSize(Axis); }

void ompx_sync_block(int) { arch::syncBlock(); }
void ompx_sync_block_acq_rel() { arch::syncBlock(); }
void ompx_sync_block_divergent(int) { arch::syncBlock(); }

uint64_t ompx_ballot_sync(uint64_t Lanes, int Condition) {
  return arch::lanesWhere(Lanes, Condition);
}

int ompx_shfl_down_sync_i(uint64_t Lanes, int Value, unsigned Distance, int Width) {
  return arch::readLaneAbove(Lanes, Value, Distance, Width);
}

long ompx_shfl_down_sync_l(uint64_t Lanes, long Value, unsigned Distance, int Width) {
  uint64_t High = arch::readLaneAbove(Lanes, Value >> 32, Distance, Width);
  return High << 32 | arch::readLaneAbove(Lanes, Value, Distance, Width);
}

float ompx_shfl_down_sync_f(uint64_t Lanes, float Value, unsigned Distance, int Width) {
  return __builtin_bit_cast(
      float, ompx_shfl_down_sync_i(Lanes, __builtin_bit_cast(int, Value), Distance, Width));
}

double ompx_shfl_down_sync_d(uint64_t Lanes, double Value, unsigned Distance, int Width) {
  return __builtin_bit_cast(
      double, ompx_shfl_down_sync_l(Lanes, __builtin_bit_cast(long, Value), Distance, Width));
}

void *llvm_omp_target_dynamic_shared_alloc() { return arch::dynamicSharedMemory(); }
void *llvm_omp_get_dynamic_shared() { return arch::dynamicSharedMemory(); }

} // extern "C"
