// A kernel that faults stops the program before the construct, or the wait for it, returns. It is
// never run again on the host.
#include "check.h"
#include <assert.h>

static void goOn(void) { puts("went on"), fflush(stdout); }

// RUN: %stops %t BadAddress | FileCheck %s
// RUN: OMP_TARGET_OFFLOAD=default %stops %t BadAddress | FileCheck %s
// RUN: %stops %t BadAddressInOneWorker | FileCheck %s
// RUN: %stops %t BadAddressInDeferredKernel | FileCheck %s
// CHECK-NOT: went on
// CHECK: ferry: {{.*(address|ADDRESS)}}
// CHECK-NOT: went on
CASE(BadAddress) {
  const long Address = atRunTime(8);
#pragma omp target
  *(volatile int *)Address = 1;
  goOn();
}

CASE(BadAddressInOneWorker) {
  const long Address = atRunTime(8);
  int Sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : Sum)
  for (int I = 0; I < 10000; ++I)
    Sum += I == 9999 ? *(volatile int *)Address : 1;
  goOn();
}

CASE(BadAddressInDeferredKernel) {
  const long Address = atRunTime(8);
#pragma omp target nowait
  *(volatile int *)Address = 1;
#pragma omp taskwait
  goOn();
}

// RUN: %stops %t FailedAssertion | FileCheck %s --check-prefix=ASSERT --implicit-check-not='went on'
// ASSERT-DAG: Answer == 42
// ASSERT-DAG: ferry: {{.*(assert|abort)}}
CASE(FailedAssertion) {
  const int Answer = atRunTime(41);
#pragma omp target
  assert(Answer == 42);
  goOn();
}
