// The driver's sticky error is blamed on the kernel that caused it, at whatever step of a chain.
// BUILD: ferry-cc %flags --offload-arch=sm_90 -Xarch_host -gline-tables-only %s -o %t
#include <omp.h>
#include <stdio.h>
#include <string.h>

static int Data[64];

// RUN: for Nth in 1 3 31; do FAKE_CUDA_FAULT=700:$Nth %stops %t chain \
// RUN:   | FileCheck %s -DNAME=first; done
// RUN: for Nth in 2 4 32 40; do FAKE_CUDA_FAULT=700:$Nth %stops %t chain \
// RUN:   | FileCheck %s -DNAME=second; done
// CHECK: ferry: error: {{[^ ]*}}faults.c:[[#]]: the target region in [[NAME]], line [[#]],
// CHECK-SAME: {{^}} failed on device 0: a kernel accessed an illegal address
static void first(void) {
#pragma omp target nowait depend(inout : Data)
  ++Data[0];
}

static void second(void) {
#pragma omp target nowait depend(inout : Data)
  ++Data[1];
}

// Without pinned memory there are no marks.
// RUN: FERRY_DISABLE=staging FAKE_CUDA_FAIL=cuMemHostAlloc FAKE_CUDA_FAULT=700:31 \
// RUN:   %stops %t chain | FileCheck %s --check-prefix=BOTH
// BOTH: ferry: error: {{.*}} in first, line {{.*}}, or {{.*}} in second, line {{.*}}FERRY_CHECK=1
static void runChain(void) {
  int Created = 0;
#pragma omp target enter data map(alloc : Data)
#pragma omp target nowait if (0) map(Created) depend(out : Data)
  while (!__atomic_load_n(&Created, __ATOMIC_ACQUIRE))
    ;
  for (int Step = 0; Step < 20; ++Step)
    first(), second();
  __atomic_store_n(&Created, 1, __ATOMIC_RELEASE);
#pragma omp taskwait
}

// A launch that meets the fault of a kernel that is not OpenMP's does not take the blame.
// RUN: FAKE_CUDA_FAIL=cuLaunchKernel:1:700 %stops %t chain | FileCheck %s --check-prefix=FOREIGN
// FOREIGN: ferry: error: {{.*}}the device was lost before the launch returned

// RUN: %t copy 2>&1 | FileCheck %s --check-prefix=COPY
// RUN: FAKE_CUDA_FAIL=cuMemcpyHtoDAsync:2:700 %stops %t routine | FileCheck %s --check-prefix=LOST
// COPY: ferry: warning: {{.+}}: omp_target_memcpy returns an error: {{.*}}CUDA_ERROR_INVALID_VALUE
// COPY-NEXT: failed, then succeeded
// LOST: ferry: error: omp_target_memcpy: a kernel accessed an illegal address
static void copyTwice(int ToHostPointer) {
  const int Host = omp_get_initial_device();
  void *Block = omp_target_alloc(sizeof Data, 0);
  const int Failed = omp_target_memcpy(ToHostPointer ? Data : Block, Data, 8, 0, 0, 0, Host);
  if (omp_target_memcpy(Block, Data, 8, 0, 0, 0, Host) == 0 && Failed)
    puts("failed, then succeeded");
}

int main(int Count, char **Arguments) {
  if (!strcmp(Arguments[1], "chain"))
    runChain();
  else
    copyTwice(!strcmp(Arguments[1], "copy"));
}
