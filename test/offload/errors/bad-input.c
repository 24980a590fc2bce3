// Each mistake stops the program with one message that names the cause. With -g, it names the item.
// BUILD: %cc -fopenmp-version=52 -Xarch_host -gline-tables-only %s -o %t
#include "check.h"

static int Samples[100];

// RUN: %stops %t PartialOverlap | FileCheck %s --check-prefix=OVERLAP
// RUN: %stops %t OverlapInManyThreads | FileCheck %s --check-prefix=OVERLAP
// OVERLAP: ferry: {{.*Samples.*(overlap|present)}}
CASE(PartialOverlap) {
#pragma omp target data map(Samples[0 : 50])
#pragma omp target map(Samples[40 : 20])
  Samples[45] = 1;
}

CASE(OverlapInManyThreads) {
#pragma omp target data map(Samples[40 : 20])
#pragma omp parallel num_threads(8)
  {
#pragma omp barrier
#pragma omp target enter data map(to : Samples[0 : 100])
  }
}

// RUN: %stops %t AbsentOnEntry | FileCheck %s --check-prefix=ABSENT
// RUN: %stops %t AbsentInDeferredUpdate | FileCheck %s --check-prefix=ABSENT
// RUN: OMP_TARGET_OFFLOAD=default %stops %t AbsentOnEntry | FileCheck %s --check-prefix=ABSENT
// ABSENT: ferry: {{.*Samples.*present}}
CASE(AbsentOnEntry) {
#pragma omp target map(present, tofrom : Samples)
  Samples[0] = 1;
}

CASE(AbsentInDeferredUpdate) {
#pragma omp target update from(present : Samples) nowait
#pragma omp taskwait
}

// RUN: %stops %t DeviceTooHigh | FileCheck %s --check-prefix=DEVICE
// RUN: OMP_DEFAULT_DEVICE=77 %stops %t AbsentOnEntry | FileCheck %s --check-prefix=DEVICE
// RUN: %stops %t DeviceNegative | FileCheck %s --check-prefix=DEVICE
// DEVICE: ferry: {{.*device.*77}}
CASE(DeviceTooHigh) {
#pragma omp target device(77)
  Samples[0] = 1;
}

CASE(DeviceNegative) {
#pragma omp target enter data map(to : Samples) device(atRunTime(-77))
}

// RUN: %stops %t NoMemory | FileCheck %s --check-prefix=MEMORY
// MEMORY: ferry: {{.*out of memory}}
CASE(NoMemory) {
  char *Huge = (char *)(1L << 45);
#pragma omp target enter data map(alloc : Huge[0 : 1L << 45])
}
