// Which kernels get a twin without a loop.
// RUN: %gpu-ir %s | %plan | FileCheck %s
// RUN: %gpu-ir %s | %opt -passes=ferry-device | FileCheck %s --check-prefix=CODE
// RUN: %gpu-ir %s -O0 | %plan | not grep 'twin without a loop: yes'
// RUN: %gpu-ir %s -DOTHER_BOUND | %plan | FileCheck %s --check-prefix=OTHER
// RUN: %gpu-ir %s -DOTHER_NEST | %plan | FileCheck %s --check-prefix=OTHER
#include <omp.h>

#define LOOP(BOUND)                                                                                \
  for (int I = 0; I < (BOUND); ++I)                                                                \
  A[I] = 1

// CODE-DAG: define {{.*}}_plain_l{{[0-9]+}}_once(
// CODE-DAG: _plain_l{{[0-9]+}}_once_ferry_traits =
// CHECK-LABEL: plan of {{.*}}_plain_
// CHECK: twin without a loop: yes
void plain(int *A, int N) {
#pragma omp target teams distribute parallel for
  LOOP(2 * N);
}

// OTHER-LABEL: plan of {{.*}}_nest_
// OTHER: twin without a loop: no, as a loop of its file is not the same on the host
// OTHER-LABEL: plan of {{.*}}_boundInMemory_
// CHECK-LABEL: plan of {{.*}}_nest_
// CHECK: twin without a loop: yes
void nest(int *A, int N, int M) {
#if defined(OTHER_BOUND) && defined(__NVPTX__)
  enum { Width = 32 };
#else
  enum { Width = 4 };
#endif
#if defined(OTHER_NEST) && defined(__NVPTX__)
#define DEPTH 3
#else
#define DEPTH 2
#endif
#pragma omp target teams distribute parallel for collapse(DEPTH) num_threads(64)
  for (int K = 1; K < M - 1; ++K)
    for (int J = 0; J < Width; ++J)
      LOOP(N);
}

// CHECK-LABEL: plan of {{.*}}_boundInMemory_
// CHECK: twin without a loop: no, as its bounds depend on more than numbers
void boundInMemory(int *A) {
#pragma omp target teams distribute parallel for
  LOOP(A[-1]);
}

// CHECK-LABEL: plan of {{.*}}_mappedBound_
// CHECK: twin without a loop: no, as its bounds depend on more than numbers
void mappedBound(int *A, int N) {
#pragma omp target teams distribute parallel for map(N)
  LOOP(N);
}

// CHECK-LABEL: plan of {{.*}}_maybeAlone_
// CHECK: twin without a loop: no, as its region may leave some of a block's threads out
void maybeAlone(int *A, int N) {
#pragma omp target teams distribute parallel for if (parallel : N > 9)
  LOOP(N);
}

// CHECK-LABEL: plan of {{.*}}_fewerThanTheBlock_
// CHECK: twin without a loop: no, as its region may leave some of a block's threads out
void fewerThanTheBlock(int *A, int N) {
#pragma omp target teams distribute parallel for num_threads(64) thread_limit(N)
  for (int I = 0; I < N; ++I)
    A[I] = omp_get_thread_limit();
}

// CHECK-LABEL: plan of {{.*}}_threadsInMemory_
// CHECK: twin without a loop: no, as its region may leave some of a block's threads out
int Threads;
#pragma omp declare target to(Threads)
void threadsInMemory(int *A) {
#pragma omp target teams
#pragma omp distribute parallel for num_threads(Threads)
  LOOP(999);
}

// CHECK-LABEL: plan of {{.*}}_reduces_
// CHECK: twin without a loop: no, as its teams have a cost
void reduces(int *A, int N) {
#pragma omp target teams distribute parallel for reduction(+ : A[0])
  for (int I = 0; I < N; ++I)
    A[0] += I;
}

// CHECK-LABEL: plan of {{.*}}_scheduled_
// CHECK: twin without a loop: no, as it is not one flat loop
void scheduled(int *A, int N) {
#pragma omp target teams distribute parallel for dist_schedule(static, 7)
  LOOP(N);
}
