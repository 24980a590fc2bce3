// Which loops around a compare-and-swap become one atomic operation.
// RUN: ferry-cc -O2 -S -emit-llvm --offload-arch=sm_90 -nogpulib --offload-device-only %s -o - \
// RUN:   | grep -E '^define|cmpxchg|atomicrmw' | FileCheck %s
#pragma omp begin declare target

#define RETRY(TYPE, NEXT)                                                                          \
  TYPE Old = *At, Next;                                                                            \
  do                                                                                               \
    Next = (NEXT);                                                                                 \
  while (!__atomic_compare_exchange(At, &Old, &Next, 0, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED));      \
  return Next

// CHECK-LABEL: @adds(
// CHECK-NEXT: atomicrmw add
long adds(long *At, long By) { RETRY(long, Old + By); }

// CHECK-LABEL: @addsDouble(
// CHECK-NEXT: atomicrmw fadd
double addsDouble(double *At, double By) { RETRY(double, By + Old); }

// CHECK-LABEL: @addsFloat(
// CHECK-NEXT: cmpxchg
float addsFloat(float *At, float By) { RETRY(float, Old + By); }

// CHECK-LABEL: @subtractsFrom(
// CHECK-NEXT: cmpxchg
int subtractsFrom(int *At, int By) { RETRY(int, By - Old); }

// CHECK-LABEL: @amountVaries(
// CHECK-NEXT: cmpxchg
int amountVaries(int *At) { RETRY(int, Old + (Old >> 3)); }

// CHECK-LABEL: @showsItsTries(
// CHECK-NEXT: cmpxchg
int showsItsTries(int *At, volatile int *Tried) { RETRY(int, (*Tried = 1, Old + 1)); }

#pragma omp end declare target
