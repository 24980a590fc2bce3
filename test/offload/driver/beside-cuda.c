// The program's own CUDA code finds its memory, its limits and its captures as it left them.
// BUILD: ferry-cc %flags --offload-arch=sm_90 %s -o %t
#include <dlfcn.h>
#include <omp.h>
#include <stdio.h>
#include <string.h>

static char Large[8 << 20];

static int driver(const char *Name, long First, long Second) {
  return ((int (*)(long, long))dlsym(dlopen("libcuda.so.1", RTLD_NOW), Name))(First, Second);
}

// RUN: rm -f log; FAKE_CUDA_LOG=log %t move && ! grep HostRegister log
// RUN: rm log; FERRY_DISABLE= LIBOMPTARGET_LOCK_MAPPED_HOST_BUFFERS=on FAKE_CUDA_LOG=log %t move
// RUN: FileCheck %s <log --check-prefix=PIN
// PIN: cuMemHostRegister
// PIN-COUNT-20: cuMemcpyHtoDAsync device=0 bytes=8388608
// PIN: cuMemHostUnregister
// RUN: FAKE_CUDA_CAPTURING=1 %t move
// A launch that lacks memory gets the pool's.
// RUN: rm log; FERRY_DISABLE= LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD=256M \
// RUN:   FAKE_CUDA_FAIL=cuLaunchKernel:1:2 FAKE_CUDA_LOG=log %t move
// RUN: FileCheck %s <log --check-prefix=TRIM
// TRIM: cuLaunchKernel
// TRIM: cuMemFree
// TRIM: cuLaunchKernel
static void move(void) {
#pragma omp target data map(alloc : Large)
  for (int Round = 0; Round < 20; ++Round) {
#pragma omp target update to(Large)
#pragma omp target
    ;
  }
}

// RUN: FAKE_CUDA_MEMORY=4294967296 %t room
static int leavesRoom(void) {
  long Block;
  omp_target_free(omp_target_alloc(100 << 20, 0), 0);
  return driver("cuMemAlloc_v2", (long)&Block, 4090L << 20) == 0;
}

// RUN: LIBOMPTARGET_STACK_SIZE=4K %t limit | grep -x 32768
static void printStackLimit(void) {
  long Context, Limit = 0;
  driver("cuInit", 0, 0);
  driver("cuDevicePrimaryCtxRetain", (long)&Context, 0);
  driver("cuCtxSetCurrent", Context, 0);
  driver("cuCtxSetLimit", 0, 32768);
  move();
  driver("cuCtxGetLimit", (long)&Limit, 0);
  printf("%ld\n", Limit);
}

// RUN: %t reset
// RUN: %stops %t reset again | FileCheck %s --check-prefix=RESET
// RESET: ferry: {{.*}}cudaDeviceReset
int main(int Count, char **Arguments) {
  if (!strcmp(Arguments[1], "room"))
    return !leavesRoom();
  if (!strcmp(Arguments[1], "limit"))
    return printStackLimit(), 0;
  omp_target_free(omp_target_alloc(1 << 20, 0), 0);
  move();
  if (!strcmp(Arguments[1], "reset"))
    driver("cuDevicePrimaryCtxReset_v2", 0, 0);
  if (Count > 2)
    move();
}
