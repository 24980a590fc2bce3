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

static void mapAndFree(long Size) {
  omp_target_free(omp_target_alloc(Size, 0), 0);
#pragma omp target data map(alloc : Large[ : Size])
  ;
#pragma omp target map(alloc : Large[ : Size])
  Large[0] = 1;
}

// All the room that there was before is there again. Only regions use the driver's pool.
// RUN: rm log; FERRY_DISABLE= FAKE_CUDA_LOG=log %t room
// RUN: grep -c 'cuMemAlloc .*bytes=8388...$' log | grep -x 2
// RUN: grep -c 'cuMemAllocFromPoolAsync .*bytes=8388...$' log | grep -x 1
// RUN: FAKE_CUDA_FAIL=cuMemPoolCreate:1:801 %t room
static int leavesRoom(void) {
  long Free, Total, Block;
  mapAndFree(1);
  driver("cuMemGetInfo_v2", (long)&Free, (long)&Total);
  for (long Size = 2; Size <= sizeof Large; Size *= 2)
    mapAndFree(Size);
  return driver("cuMemAlloc_v2", (long)&Block, Free) == 0;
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
