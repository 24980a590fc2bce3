// Each mistake stops the program with one message that names the cause. With -g, it names the item.
// BUILD: %cc -fopenmp-version=52 -Xarch_host -gline-tables-only %s -o %t
#include "check.h"
#include <openacc.h>

static int Samples[100];

// RUN: %stops %t PartialOverlap | FileCheck %s --check-prefix=BOTH
// BOTH: ferry: {{.*}}.c:[[#@LINE+5]]: {{.*}} cannot map 'Samples[40:20]' (80 bytes at 0x{{.*}}): it
// BOTH-SAME: partly overlaps 'Samples[0:50]' (200 bytes at 0x{{.*}}), mapped at
// BOTH-SAME: bad-input.c:[[#@LINE+2]];
CASE(PartialOverlap) {
#pragma omp target data map(Samples[0 : 50])
#pragma omp target map(Samples[40 : 20])
  Samples[45] = 1;
}

// RUN: %stops %t OverlapWithMembers | FileCheck %s --check-prefix=MEMBERS
// MEMBERS: ferry: {{.*}} cannot update 'Record' {{.*}} 'Record' (8 bytes {{.*}}.c:[[#@LINE+5]];
CASE(OverlapWithMembers) {
  struct {
    int A, B, C;
  } Record = {0};
#pragma omp target enter data map(to : Record.A, Record.B)
#pragma omp target update to(Record)
}

// A routine's line comes from addr2line. Without that, its place in the program is given.
// RUN: %t OverlapInRoutines 2>&1 | FileCheck %s --check-prefix=ROUTINE \
// RUN:   -DPLACE=$(type -p addr2line >/dev/null && echo bad-input.c: || echo t+0x)
// ROUTINE: ferry: warning: {{.*}}[[PLACE]]{{.*}}: omp_target_associate_ptr returns an error:
// ROUTINE-SAME: cannot map the 80 bytes
// ROUTINE-SAME: in the 40 bytes at 0x{{.*}}, associated at {{.*}}[[PLACE]]
// ROUTINE-NOT: ferry:
CASE(OverlapInRoutines) {
  void *Memory = omp_target_alloc(120, 0);
  CHECK_EQ(omp_target_associate_ptr(Samples + 10, Memory, 40, 0, 0), 0);
  for (int Round = 0; Round < atRunTime(3); ++Round)
    CHECK(omp_target_associate_ptr(Samples, Memory, 80, 40, 0) != 0);
}

// RUN: %stops %t OverlapInOpenAcc | FileCheck %s --check-prefix=ACC
// ACC: ferry: {{.*}} cannot map {{.*}}400 bytes{{.*}} overlaps 'Samples[0:50]' {{.*}}.c:[[#@LINE+2]];
CASE(OverlapInOpenAcc) {
#pragma omp target enter data map(to : Samples[0 : 50])
  acc_copyin(Samples, sizeof Samples);
}

// RUN: %stops %t OverlapInManyThreads | FileCheck %s --check-prefix=OVERLAP
// OVERLAP: ferry: {{.*Samples.*overlap}}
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

// RUN: %stops %t AbsentBesideAnother | FileCheck %s --check-prefix=BESIDE
// BESIDE: ferry: {{.*}}'Samples[60:5]'{{.*}}unlike 'Samples[0:50]' {{.*}}.c:[[#@LINE+2]];
CASE(AbsentBesideAnother) {
#pragma omp target enter data map(to : Samples[0 : 50])
#pragma omp target update from(present : Samples[60 : 5])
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
// MEMORY: ferry: {{.*}}cannot map 'Huge[0:1L << 45]' {{.*}}out of memory
// MEMORY-NEXT: 3 MiB is mapped on this device
// MEMORY-NEXT: 'Row[0:1 << 20]' (3 MiB in 3 mappings), mapped at {{.*}}.c:[[#@LINE+6]]
// MEMORY-NEXT: 'Samples' (400 bytes), mapped at {{.*}}.c:[[#@LINE+2]]
CASE(NoMemory) {
#pragma omp target enter data map(alloc : Samples)
  for (int Index = 0; Index < 3; ++Index) {
    char *Row = malloc(1 << 20);
#pragma omp target enter data map(alloc : Row[0 : 1 << 20])
  }
  char *Huge = (char *)(1L << 45);
#pragma omp target enter data map(alloc : Huge[0 : 1L << 45])
}
