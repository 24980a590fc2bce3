// In a shared library, threads that may offload are announced.
// RUN: %host-ir -fPIC %s | %opt -passes=ferry-announce-threads | FileCheck %s
// RUN: %host-ir -fPIE %s | %opt -passes=ferry-announce-threads | FileCheck %s --check-prefix=PIE
#include <math.h>
#include <omp.h>

// PIE-NOT: before_threads
void elsewhere(void);
double Table[64];

// CHECK-LABEL: define {{.*}}@offloads(
// CHECK: call void @__tgt_ferry_before_threads
// CHECK: call {{.*}}@__kmpc_fork_call
void offloads(void) {
#pragma omp parallel
#pragma omp target
  Table[0] = 1;
}

// CHECK-LABEL: define {{.*}}@calls(
// CHECK: call void @__tgt_ferry_before_threads
void calls(void) {
#pragma omp parallel
  elsewhere();
}

// CHECK-LABEL: define {{.*}}@computes(
// CHECK-NOT: before_threads
// CHECK: ret void
void computes(void) {
#pragma omp parallel for
  for (int I = 0; I < 64; ++I)
    Table[I] = sin(I) + omp_get_thread_num();
}
