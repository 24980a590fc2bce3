// The wait for a region moves down to where the program could tell.
// RUN: ferry-cc -O2 -fno-unroll-loops -S -emit-llvm --offload-arch=sm_90 -nogpulib \
// RUN:   -fopenmp-offload-mandatory --offload-host-only %s -o - | grep -E '^define|call ' \
// RUN:   | grep -v '@llvm' | FileCheck %s
// RUN: ferry-cc -O2 -fPIC -S -emit-llvm --offload-arch=sm_90 -nogpulib --offload-host-only %s -o - \
// RUN:   | not grep relay
#include <stdio.h>
void elsewhere(void);
int __kmpc_global_thread_num(void *); // Clang calls it for a region that may fall back.

#define REGION _Pragma("omp target")++ A[0]

// CHECK-LABEL: define {{.*}}@loop(
// CHECK-DAG: @__tgt_ferry_catch_up
// CHECK-DAG: @__tgt_ferry_launch_ahead
// CHECK-NOT: call
void loop(int *A, int N) {
  for (int I = 0; I < N; ++I) {
    REGION;
  }
}

// CHECK-LABEL: define {{.*}}@alone(
// CHECK-NEXT: @__tgt_target_kernel
__attribute__((noinline)) void alone(int *A) { REGION; }

// CHECK-LABEL: define {{.*}}@callBetween(
// CHECK-NOT: ferry
void callBetween(int *A, int N) {
  for (int I = 0; I < N; ++I) {
    REGION;
    puts("step");
  }
}

// CHECK-LABEL: define {{.*}}@otherFileBetween(
// CHECK-DAG: @__tgt_ferry_launch_ahead
// CHECK-DAG: @elsewhere.relay(
// CHECK-DAG: @__tgt_ferry_catch_up
void otherFileBetween(int *A, int N) {
  for (int I = 0; I < N; ++I) {
    REGION;
    elsewhere();
  }
}

// CHECK-LABEL: define {{.*}}@plumbingBetween(
// CHECK: @__tgt_ferry_launch_ahead
void plumbingBetween(int *A, int N) {
  for (int I = 0; I < N; ++I) {
    REGION;
    __kmpc_global_thread_num(A + I);
  }
}

// CHECK-LABEL: define {{.*}}@volatileBetween(
// CHECK-NOT: ferry
void volatileBetween(int *A, volatile int *Flag) {
  while (*Flag) {
    REGION;
  }
}

// CHECK-LABEL: define {{.*}}@atomicBetween(
// CHECK-NOT: ferry
void atomicBetween(int *A, int *Flag) {
  while (__atomic_load_n(Flag, __ATOMIC_RELAXED)) {
    REGION;
  }
}

// CHECK-LABEL: define {{.*}}@loadBetween(
// CHECK-DAG: @__tgt_ferry_launch_ahead
// CHECK-DAG: @__tgt_ferry_touch(ptr {{.*}}%1)
void loadBetween(int *A, int *Flag) {
  while (*Flag) {
    REGION;
  }
}

// CHECK-LABEL: define {{.*}}@hostLoopBetween(
// CHECK-NOT: touch
// CHECK: @__tgt_ferry_catch_up
// CHECK-NOT: touch
void hostLoopBetween(int *A, int *Own, int N) {
  for (int I = 0; I < N; ++I) {
    REGION;
    for (int J = 1; J < I; ++J)
      Own[J] += Own[J - 1] * Own[J / 2];
  }
}

// CHECK-LABEL: define {{.*}}@callsInARow(
// CHECK-COUNT-2: @alone.ahead(
// CHECK-NEXT: @__tgt_ferry_catch_up
void callsInARow(int *A) { alone(A), alone(A); }

// CHECK-LABEL: define {{.*}}@throughFunction(
// CHECK-DAG: @alone.ahead(
// CHECK-DAG: @__tgt_ferry_catch_up
// CHECK-LABEL: define internal {{.*}}@alone.ahead(
// CHECK-NEXT: @__tgt_ferry_launch_ahead
// CHECK-NEXT: define
// CHECK-LABEL: define internal {{.*}}@elsewhere.relay(
// CHECK: @__tgt_ferry_catch_up
// CHECK-NEXT: @elsewhere(
void throughFunction(int *A, int N) {
  for (int I = 0; I < N; ++I)
    alone(A);
}
