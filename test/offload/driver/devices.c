// When devices start, and how data moves between them.
// BUILD: ferry-cc %flags --offload-arch=sm_80,sm_90 %s -o %t
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// RUN: rm -f log; FAKE_CUDA_LOG=log %t idle && test ! -e log
// RUN: OMP_TARGET_OFFLOAD=disabled FAKE_CUDA_LOG=log %t launch 0 && test ! -e log

// RUN: FAKE_CUDA_DEVICES=sm_90,sm_80,sm_90 FAKE_CUDA_LOG=log %t count >out 2>&1
// RUN: cat log out | FileCheck %s --check-prefix=COUNT --implicit-check-not=CtxRetain
// COUNT: cuInit
// COUNT: 3 devices

// RUN: rm log; FAKE_CUDA_DEVICES=sm_90,sm_80,sm_90 FAKE_CUDA_LOG=log %t launch 1
// RUN: FileCheck %s <log --check-prefix=ONE --implicit-check-not='CtxRetain device={{[02]}}'
// ONE: cuDevicePrimaryCtxRetain device=1
// ONE: cuLaunchKernel device=1 {{.*}} teams=7,1,1 threads=64,1,1
static void launch(int Device) {
#pragma omp target teams distribute parallel for device(Device) num_teams(7) thread_limit(64)
  for (int I = 0; I < 1000; ++I)
    ;
}

// Each start blocks in the driver until all three have begun.
// RUN: rm log; FAKE_CUDA_DEVICES=sm_90,sm_80,sm_90 FAKE_CUDA_RENDEZVOUS=3 FAKE_CUDA_LOG=log %t all
// RUN: sort log | FileCheck %s --check-prefix=ALL
// ALL: cuLaunchKernel device=0
// ALL: cuLaunchKernel device=1
// ALL: cuLaunchKernel device=2
static void launchEverywhere(void) {
#pragma omp parallel num_threads(omp_get_num_devices())
  launch(omp_get_thread_num());
}

// RUN: FAKE_CUDA_DEVICES=sm_90,sm_80,sm_90 %t relay 2>&1 | FileCheck %s --check-prefix=RELAY
// RELAY-NOT: ferry:
// RELAY: 100 bytes arrived
// RELAY-NEXT: 30000001 bytes arrived
static void relay(size_t Size) {
  char *Sent = malloc(Size), *Got = calloc(Size, 1);
  for (size_t I = 0; I < Size; ++I)
    Sent[I] = I % 251;
  void *Middle = omp_target_alloc(Size, 1);
#pragma omp target data device(0) map(to : Sent[0 : Size])
#pragma omp target data device(2) map(from : Got[0 : Size])
  {
    omp_target_memcpy(Middle, omp_get_mapped_ptr(Sent, 0), Size, 0, 0, 1, 0);
    omp_target_memcpy(omp_get_mapped_ptr(Got, 2), Middle, Size, 0, 0, 2, 1);
  }
  printf("%zu bytes %s\n", Size, memcmp(Sent, Got, Size) ? "differ" : "arrived");
}

// Pooled blocks of other sizes would fill the GPU, unless they are given back.
// RUN: FAKE_CUDA_MEMORY=268435456 %t pool 2>&1 | FileCheck %s --check-prefix=POOL
// POOL-NOT: ferry:
// POOL: largest block allocated
static void fillPool(void) {
  char *Data = malloc(240 << 20);
  for (size_t Size = 1 << 10; Size <= 200 << 20; Size += Size / 2) {
#pragma omp target enter data map(alloc : Data[0 : Size])
#pragma omp target exit data map(release : Data[0 : Size])
  }
  puts(omp_target_alloc(240 << 20, 0) ? "largest block allocated" : "refused");
}

// RUN: FAKE_CUDA_FAULT=700:1 OMP_TARGET_OFFLOAD=default %stops %t launch 0 \
// RUN:   | FileCheck %s --check-prefix=FAULT
// FAULT: ferry: {{.*(address|ADDRESS)}}

// The launch fails when the data is on the device, so the host must not take over.
// RUN: FAKE_CUDA_FAIL=cuLaunchKernel OMP_TARGET_OFFLOAD=default %stops %t moved \
// RUN:   | FileCheck %s --check-prefix=MOVED --implicit-check-not='went on'
// MOVED: ferry: {{.*launch}}
static void launchAfterMoving(void) {
  int Value = 0;
#pragma omp target data map(Value)
  launch(0);
  puts("went on");
}

int main(int Count, char **Arguments) {
  const char *Action = Arguments[1];
  if (!strcmp(Action, "count"))
    printf("%d devices\n", omp_get_num_devices());
  else if (!strcmp(Action, "launch"))
    launch(atoi(Arguments[2]));
  else if (!strcmp(Action, "all"))
    launchEverywhere();
  else if (!strcmp(Action, "relay"))
    relay(100), relay(30000001);
  else if (!strcmp(Action, "pool"))
    fillPool();
  else if (!strcmp(Action, "moved"))
    launchAfterMoving();
}
