// The host may run ahead of a loop of regions, but nothing can tell.
// RUN: %t
// RUN: %t OutputKeepsItsOrder | FileCheck %s
#include "check.h"
#include <pthread.h>

enum { Steps = 20 };

static long Value;

static long fetch(void) {
#pragma omp target update from(Value)
  return Value;
}

CASE(HostSeesWhatKernelsWriteToMemoryThatTheyShare) {
  long *Shared = omp_alloc(sizeof *Shared, llvm_omp_target_host_mem_alloc), Seen = 0;
  *Shared = 0;
  for (int Step = 0; Step < Steps; ++Step) {
#pragma omp target is_device_ptr(Shared)
    *Shared += 1;
#pragma omp target is_device_ptr(Shared)
    *Shared += 1;
    Seen += *Shared;
    *Shared = 0;
  }
  CHECK_EQ(Seen, 2 * Steps);
  omp_free(Shared, llvm_omp_target_host_mem_alloc);
}

static int IsDone;

static void *fetchWhenDone(void *Result) {
  while (!__atomic_load_n(&IsDone, __ATOMIC_ACQUIRE))
    usleep(100);
  *(long *)Result = fetch();
  __atomic_store_n(&IsDone, 0, __ATOMIC_RELEASE);
  return NULL;
}

CASE(AnotherThreadSeesAllSteps) {
  long Got = 0;
  pthread_t Other;
  Value = 0;
#pragma omp target data map(to : Value)
  {
    pthread_create(&Other, NULL, fetchWhenDone, &Got);
    for (int Step = 0; Step < Steps; ++Step)
#pragma omp target map(Value)
      ++Value;
    __atomic_store_n(&IsDone, 1, __ATOMIC_RELEASE);
    while (__atomic_load_n(&IsDone, __ATOMIC_ACQUIRE)) {
    }
    pthread_join(Other, NULL);
  }
  CHECK_EQ(Got, Steps);
}

CASE(ClockCoversTheKernels) {
  SKIP_ON_EMULATOR("its clock is not the host's");
#ifndef TEST_SPIRV // It has no clock.
  const double Began = omp_get_wtime();
  for (int Step = 0; Step < 5; ++Step)
#pragma omp target
    for (const double Start = omp_get_wtime(); omp_get_wtime() - Start < 0.01;) {
    }
  CHECK(omp_get_wtime() - Began >= 0.045);
#endif
}

CASE(RegionsThatMoveDataOrRunOnTheHostTakeTheirTurn) {
  long Sum = 0, OnHost = 0;
  Value = 0;
#pragma omp target data map(to : Value)
  for (int Step = 0; Step < Steps; ++Step) {
#pragma omp target map(Value)
    ++Value;
#pragma omp target map(Value)
    Value *= 2;
#pragma omp target map(Value, Sum)
    Sum = Value;
#pragma omp target map(OnHost) if (Step % 2)
    OnHost += Sum;
  }
  CHECK_EQ(Sum, (2L << Steps) - 2);
  CHECK_EQ(OnHost, (4L << Steps) - 4 - 2 * Steps);
}

// CHECK: device 0
// CHECK-NEXT: device 1
// CHECK-NEXT: host
CASE(OutputKeepsItsOrder) {
  for (int Step = 0; Step < 2; ++Step)
#pragma omp target
    printf("device %d\n", Step);
  puts("host");
}
