// Kernels written in CUDA's manner, with LLVM's extensions.
// REQUIRES: gpu
// BUILD: %cc -fopenmp-extensions %s -o %t
// RUN: %t
#include "check.h"

#include <ompx.h>

enum { Blocks = 3, Threads = 64 };

CASE(BareKernelsGetTheirGridAndSharedMemory) {
  int Reversed[Blocks * Threads] = {0}, Sizes[2] = {0};
#pragma omp target teams ompx_bare num_teams(Blocks) thread_limit(Threads)                         \
    ompx_dyn_cgroup_mem(Threads * sizeof(int)) map(Reversed, Sizes)
  {
    int *Shared = llvm_omp_target_dynamic_shared_alloc();
    const int Thread = ompx_thread_id(0), First = ompx_block_id(0) * Threads;
    Shared[Thread] = First + Thread;
    ompx_sync_block_acq_rel();
    Reversed[First + Thread] = Shared[Threads - 1 - Thread];
    if (First + Thread == 0)
      Sizes[0] = ompx_grid_dim(0), Sizes[1] = ompx_block_dim(0);
  }
  CHECK_EQ(Sizes[0], Blocks);
  CHECK_EQ(Sizes[1], Threads);
  CHECK_EACH(Blocks * Threads, Reversed[I], I / Threads * Threads + Threads - 1 - I % Threads);
}
