// Only GPUs that can address pageable memory serve a program that requires unified shared memory.
// BUILD: ferry-cc %flags --offload-arch=sm_90 %s -o %t.gpu
// BUILD: ferry-cc %flags -fopenmp-targets=nvptx64-nvidia-cuda,x86_64-pc-linux-gnu \
// BUILD:   -Xopenmp-target=nvptx64-nvidia-cuda -march=sm_90 %s -o %t.both
#include <omp.h>
#include <stdio.h>

#pragma omp requires unified_shared_memory

int OnHost = -1;
#pragma omp declare target to(OnHost)

int main(void) {
  static char Large[1 << 20];
  for (int Round = 0; Round < 2; ++Round) {
#pragma omp target map(Large)
    Large[0] = OnHost = omp_is_initial_device();
    printf("ran on the %s\n", OnHost == 0 ? "device" : OnHost == 1 ? "host" : "fake GPU");
  }
}

// RUN: OMP_TARGET_OFFLOAD=default %t.gpu 2>&1 | FileCheck %s --check-prefixes=LACKS,HOST
// RUN: %t.both 2>&1 | FileCheck %s --check-prefixes=LACKS,CPU
// RUN: rm -f log; FAKE_CUDA_LOG=log %stops %t.gpu | FileCheck %s --check-prefix=LACKS
// RUN: FileCheck %s <log --check-prefix=IDLE --implicit-check-not=CtxRetain
// LACKS: ferry: {{.*}}unified_shared_memory{{.*}}cannot address pageable host memory
// LACKS-NOT: ferry:
// HOST-COUNT-2: ran on the host
// CPU-COUNT-2: ran on the device
// IDLE: cuInit

// The second GPU is the only device. It is told where the variable is, and gets no array.
// RUN: rm log; FAKE_CUDA_DEVICES=sm_90,sm_90 FAKE_CUDA_PAGEABLE=1 FAKE_CUDA_LOG=log %t.both
// RUN: FileCheck %s <log --check-prefix=GPU --implicit-check-not=cuMemcpyDtoH
// GPU: cuModuleGetGlobal device=1 name=OnHost_decl_tgt_ref_ptr
// GPU: cuMemcpyHtoDAsync device=1 bytes=8
// GPU-NOT: bytes=1048576
// GPU-COUNT-2: cuLaunchKernel device=1
