// The method of each reduction.
// RUN: %gpu-ir %s | %plan | FileCheck %s
// RUN: %gpu-ir %s | %opt -passes=ferry-read,ferry-value-movers,ferry-kernels \
// RUN:   | FileCheck %s --check-prefix=IR
// IR-LABEL: define {{.*}}_scalar_
// IR: call i32 @__ferry_reduce_blocks({{.*}}, ptr @ferry_shuffle{{.*}}, ptr @ferry_gather_warps
// IR: call i32 @__ferry_reduce_main_threads
// All threads take their turns in one loop, with one barrier.
// IR: {{^}}turn:
// IR-NEXT: [[TURN:%.*]] = phi i32 [ 0, {{.*}} ], [ [[NEXT:%[^,]*]],
// IR-NEXT: call i32 @__ferry_has_turn(i32 [[TURN]])
// IR: [[MORE:%.*]] = call {{.*}}i1 @__ferry_await_turn(i32 [[NEXT]])
// IR-NEXT: br i1 [[MORE]], label %turn,
#include <omp.h>

// CHECK-LABEL: plan of {{.*}}_scalar_
// CHECK: reduction over a region: by its threads
// CHECK: moves values: yes
// CHECK-NEXT: reduction over the league: by whole blocks
// CHECK: closes the kernel: yes; late parameters: 1
void scalar(int *A, int N) {
  int Sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : Sum)
  for (int I = 0; I < N; ++I)
    Sum += A[I];
}

// CHECK-LABEL: plan of {{.*}}_forked_
// CHECK: reduction over the league: by main threads
void forked(int *A, int N) {
  int Sum = 0;
#pragma omp target teams distribute reduction(+ : Sum)
  for (int I = 0; I < N; ++I)
#pragma omp parallel for reduction(+ : Sum)
    for (int J = 0; J < N; ++J)
      Sum += A[J];
}

// CHECK-LABEL: plan of {{.*}}_original_
// CHECK: closes the kernel: yes
void original(int *A, int N) {
#pragma omp target teams distribute parallel for reduction(+ : A[0 : 1]) firstprivate(N)
  for (int I = 0; I < N; ++I)
    A[0] += I;
}

// CHECK-LABEL: plan of {{.*}}_pointers_
// CHECK: reduction over a region: in turns
// CHECK: moves values: no, as an item holds pointers
struct List {
  int *Head;
};
#pragma omp declare reduction(last : struct List : omp_out = omp_in)
void pointers(int *A, struct List All) {
#pragma omp target parallel reduction(last : All)
  All.Head = A;
}

// Clang's code for this cannot be written to a file, so the plan is read from lowered code.
// RUN: ferry-cc -DANY --offload-arch=sm_90 -nogpulib --offload-device-only -S -emit-llvm %s -o - \
// RUN:   | %plan | FileCheck %s --check-prefix=ANY
#ifdef ANY
// ANY-LABEL: plan of {{.*}}_anyLength_
// ANY: reduction over a region: by atomics
// ANY: moves values: no, as an item has no constant size
void anyLength(int *A, int N) {
#pragma omp target parallel for reduction(+ : A[0 : N])
  for (int I = 0; I < N; ++I)
    A[I] = I;
}
#endif
