// What the memory routines and settings ask of the driver.
// BUILD: ferry-cc %flags --offload-arch=sm_90 %s -o %t
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { Large = 1 << 20 };

// RUN: rm -f log; FAKE_CUDA_DEVICES=sm_90,sm_90 FAKE_CUDA_LOG=log %t names >out
// RUN: cat log out | FileCheck %s --check-prefix=NAMES --implicit-check-not=CtxRetain
// NAMES: GPU-00112233-4455-6677-8899-aabbccddeeff
// NAMES-NEXT: GPU-01112233-4455-6677-8899-aabbccddeeff
// NAMES-NEXT: HOST
static void printNames(void) {
  for (int Device = 0; Device <= omp_get_num_devices(); ++Device)
    puts(omp_get_uid_from_device(Device));
}

// RUN: export FAKE_CUDA_DEVICES=sm_90,sm_90 FAKE_CUDA_PEERS=0,1 FAKE_CUDA_LOG=log; \
// RUN:   rm log; FERRY_DISABLE= %t peers >out; cat log out | FileCheck %s --check-prefix=DIRECT; \
// RUN:   rm log; FERRY_DISABLE=peers %t peers >out; cat log out | FileCheck %s --check-prefix=VIA; \
// RUN:   rm log; FAKE_CUDA_FAIL=cuDeviceCanAccessPeer %t peers >out; \
// RUN:   cat log out | FileCheck %s --check-prefix=VIA
// DIRECT-NOT: cuMemcpyDtoH
// DIRECT-COUNT-2: cuMemcpyDtoDAsync device=1 bytes=4
// DIRECT: abcdefg
// VIA-NOT: cuMemcpyDtoD
// VIA: abcdefg
static void copyBetweenGpus(void) {
  char Sent[8] = "abcdefg", Got[8] = "";
#pragma omp target data device(0) map(to : Sent)
#pragma omp target data device(1) map(from : Got)
  for (int At = 0; At < 8; At += 4)
    omp_target_memcpy(omp_get_mapped_ptr(Got, 1), omp_get_mapped_ptr(Sent, 0), 4, At, At, 1, 0);
  puts(Got);
}

// RUN: %t reach | FileCheck %s --check-prefix=REACH -DPLAIN=0
// RUN: FAKE_CUDA_PAGEABLE=0 %t reach | FileCheck %s --check-prefix=REACH -DPLAIN=1
// REACH: plain=[[PLAIN]] pinned=1 managed=1 beyond=[[PLAIN]]
static void printReach(void) {
  char *Plain = calloc(Large, 1), *Pinned = omp_alloc(64, llvm_omp_target_host_mem_alloc),
       *Managed = omp_alloc(64, llvm_omp_target_shared_mem_alloc);
  for (int Round = 0; Round < 4; ++Round) {
#pragma omp target data map(Plain[0 : Large])
    ;
  }
  printf("plain=%d pinned=%d managed=%d beyond=%d\n",
         omp_target_is_accessible(Plain + Large / 2, 64, 0),
         omp_target_is_accessible(Pinned, 64, 0), omp_target_is_accessible(Managed, 64, 0),
         omp_target_is_accessible(Managed, Large, 0));
}

// RUN: rm log; FERRY_DISABLE= FAKE_CUDA_LOG=log %t lock && FileCheck %s <log --check-prefix=LOCK
// LOCK: cuMemHostRegister
// LOCK-NOT: cuMemHostAlloc
// LOCK: cuMemcpyHtoDAsync device=0 bytes=1048576
// LOCK: cuMemHostUnregister
static void moveLockedBlock(void) {
  omp_alloctrait_t Pinned = {omp_atk_pinned, omp_atv_true};
  omp_allocator_handle_t Locked = omp_init_allocator(omp_default_mem_space, 1, &Pinned);
  char *Data = omp_calloc(Large, 1, Locked);
#pragma omp target data map(to : Data[0 : Large])
  ;
  omp_free(Data, Locked);
}

// RUN: rm log; FAKE_CUDA_LOG=log %t pause && FileCheck %s <log --check-prefix=PAUSE
// PAUSE: cuMemAlloc
// PAUSE: cuMemFree device=0
// RUN: rm log; FAKE_CUDA_LOG=log %t pause-unused && test ! -e log
static void pauseAfterUse(void) {
  omp_target_free(omp_target_alloc(64 * Large, 0), 0);
  omp_pause_resource(omp_pause_soft, 0);
}

// RUN: rm -f log; FAKE_CUDA_LOG=log %t pause-hard && FileCheck %s <log --check-prefix=HARD
// HARD-COUNT-2: cuLaunchKernel
static void launchAroundHardPause(void) {
  for (int Round = 0; Round < 2; ++Round) {
#pragma omp target
    ;
    if (Round == 0 && omp_pause_resource_all(omp_pause_hard) != 0)
      abort();
  }
}

// RUN: LIBOMPTARGET_SHARED_MEMORY_SIZE=' 64k' FAKE_CUDA_LOG=log %t launch
// RUN: FileCheck %s <log --check-prefix=SHARED
// SHARED: cuLaunchKernel {{.*}} shared=65536
// RUN: LIBOMPTARGET_SHARED_MEMORY_SIZE=1M %stops %t launch | FileCheck %s --check-prefix=TOO-MUCH
// TOO-MUCH: ferry: {{.*}}1048576 bytes of dynamic shared memory
// RUN: LIBOMPTARGET_MAP_FORCE_ATOMIC=false LIBOMPTARGET_NUM_INITIAL_STREAMS=32 \
// RUN:   LIBOMPTARGET_MIN_THREADS_FOR_LOW_TRIP_COUNT=8 %t launch >out 2>&1 && test ! -s out
static void launch(void) {
#pragma omp target teams
  ;
}

int main(int Count, char **Arguments) {
  const char *Action = Arguments[1];
  if (!strcmp(Action, "names"))
    printNames();
  else if (!strcmp(Action, "peers"))
    copyBetweenGpus();
  else if (!strcmp(Action, "reach"))
    printReach();
  else if (!strcmp(Action, "lock"))
    moveLockedBlock();
  else if (!strcmp(Action, "pause"))
    pauseAfterUse();
  else if (!strcmp(Action, "pause-unused"))
    omp_pause_resource_all(omp_pause_soft);
  else if (!strcmp(Action, "pause-hard"))
    launchAroundHardPause();
  else
    launch();
}
