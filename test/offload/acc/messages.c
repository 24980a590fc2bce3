// Errors, FERRY_CHECK, the timing views and the profiler name OpenACC's constructs and their lines.
// REQUIRES: clang22, O3
// BUILD: %cc -acc %s -o %t
#include "check.h"

static int Samples[100];

// RUN: %stops %t AbsentFromARegion | FileCheck %s --check-prefix=REGION
// REGION: messages.c:[[#@LINE+4]]: the 'acc parallel loop' in AbsentFromARegion, line [[#@LINE+4]], failed
// REGION-SAME: 'Samples[0:50]' {{.*}} it must be present but is not on the device; map it first with
// REGION-SAME: 'acc data' or 'acc enter data'
CASE(AbsentFromARegion) {
#pragma acc parallel loop present(Samples[0 : 50]) async
  for (int I = 0; I < 50; ++I)
    Samples[I] = I;
#pragma acc wait
}

// RUN: %stops %t AbsentByDefault | FileCheck %s --check-prefix=DEFAULT
// DEFAULT: messages.c:[[#@LINE+2]]: the 'acc serial' {{.*}} 'Samples' {{.*}} it must be present
CASE(AbsentByDefault) {
#pragma acc serial default(present)
  Samples[0] = 1;
}

// RUN: %stops %t AbsentFromAnUpdate | FileCheck %s --check-prefix=UPDATE
// UPDATE: messages.c:[[#@LINE+4]]: acc update: 'Samples[0:60]' {{.*}} is not all present on device 0,
// UPDATE-SAME: which has only 'Samples[0:50]' {{.*}} mapped at {{.*}}messages.c:[[#@LINE+2]]
CASE(AbsentFromAnUpdate) {
#pragma acc enter data copyin(Samples[0 : 50])
#pragma acc update self(Samples[0 : 60])
}

// RUN: %stops %t PartialOverlap | FileCheck %s --check-prefix=OVERLAP
// OVERLAP: messages.c:[[#@LINE+3]]: acc data: {{.*}} it partly overlaps {{.*}} 'acc exit data'
CASE(PartialOverlap) {
#pragma acc enter data copyin(Samples[0 : 50])
#pragma acc data copy(Samples[40 : 20])
  {
  }
}

// RUN: %stops %t NegativeLength | FileCheck %s --check-prefix=LENGTH
// LENGTH: messages.c:[[#@LINE+2]]: acc enter data: 'Samples[0:atRunTime(-2)]' has a length of -2
CASE(NegativeLength) {
#pragma acc enter data create(Samples[0 : atRunTime(-2)])
}

// RUN: FERRY_CHECK=1 %t Healthy 2>&1 | FileCheck %s --check-prefix=STALE
// STALE: messages.c:[[#@LINE+16]]: acc kernels: the host has changed {{.*}} 'acc update device'
// RUN: PGI_ACC_TIME=1 %t Healthy 2>&1 | FileCheck %s --check-prefix=TIME
// TIME: [[#@LINE+10]]: data region reached 2 times (acc data)
// TIME: [[#@LINE+13]]: compute region reached 8 times (acc kernels)
// RUN: ACC_NOTIFY=1 %t Healthy 2>&1 | FileCheck %s --check-prefix=NOTIFY
// NOTIFY: launch {{.*}} function=Healthy line=[[#@LINE+11]] {{.*}} (acc kernels)
// RUN: rm -rf profile; ferry run --out profile -- %t Healthy; ferry report profile --json \
// RUN:   | FileCheck %s --check-prefix=PROFILE
// PROFILE-DAG: Healthy, acc kernels
// PROFILE-DAG: Allocate once, outside the loop, with 'acc data' or 'acc enter data'
CASE(Healthy) {
  static int Sums[1 << 16];
#pragma acc data copyin(Samples)
  for (int Round = 0; Round < 8; ++Round) {
    Samples[3] = Round + 1;
    Sums[0] = Round;
#pragma acc kernels
    for (int I = 0; I < 100; ++I)
      Sums[I] += Samples[I];
  }
  CHECK_EQ(Sums[3], 0);
}
