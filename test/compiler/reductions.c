// The method of each reduction.
// RUN: %gpu-ir %s | %plan | FileCheck %s
// RUN: %gpu-ir %s | %opt -passes=ferry-read,ferry-value-movers,ferry-kernels \
// RUN:   | FileCheck %s --check-prefix=IR
// IR-LABEL: define {{.*}}_histogram_
// IR: call void @__ferry_clear_accumulator
// IR: call void @__ferry_flush_accumulator_32
// IR: atomicrmw add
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

// CHECK-LABEL: plan of {{.*}}_histogram_
// CHECK: reduction over a region: by accumulators
// CHECK: reduction over the league: by accumulators
// CHECK: shared memory for variables: 512 bytes
void histogram(int *A, int N) {
  int Bins[64];
#pragma omp target teams distribute parallel for reduction(+ : Bins)
  for (int I = 0; I < N; ++I)
    ++Bins[A[I]];
}

// CHECK-LABEL: plan of {{.*}}_scalar_
// CHECK: reduction over a region: by its threads
// CHECK-NEXT: accumulators: no, as its items are small
// CHECK-NEXT: moves values: yes
// CHECK-NEXT: reduction over the league: by whole blocks
// CHECK: closes the kernel: yes; late parameters: 1
void scalar(int *A, int N) {
  int Sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : Sum)
  for (int I = 0; I < N; ++I)
    Sum += A[I];
}

// CHECK-LABEL: plan of {{.*}}_large_
// CHECK: accumulators: no, as its items are too large for shared memory
void large(int *A, int N) {
  int Bins[6000];
#pragma omp target teams distribute parallel for reduction(+ : Bins)
  for (int I = 0; I < N; ++I)
    ++Bins[A[I]];
}

// CHECK-LABEL: plan of {{.*}}_floats_
// CHECK: accumulators: no, as an item is not just added to, as integers
void floats(int *A, int N) {
  float Bins[64];
#pragma omp target teams distribute parallel for reduction(+ : Bins)
  for (int I = 0; I < N; ++I)
    ++Bins[A[I]];
}

// CHECK-LABEL: plan of {{.*}}_read_
// CHECK: accumulators: no, as an item is not just added to, as integers
void read(int *A, int N) {
  int Bins[64];
#pragma omp target teams distribute parallel for reduction(+ : Bins)
  for (int I = 0; I < N; ++I)
    A[I] = ++Bins[A[I]];
}

// CHECK-LABEL: plan of {{.*}}_cleared_
// CHECK: accumulators: no, as an item is not just added to, as integers
void cleared(int *A, int N) {
  int Bins[64];
#pragma omp target teams distribute parallel for reduction(+ : Bins)
  for (int I = 0; I < N; ++I)
    ++Bins[A[I]], Bins[0] = 0;
}

// CHECK-LABEL: plan of {{.*}}_otherOperator_
// CHECK: accumulators: no, as an item is not just added to, as integers
void otherOperator(int *A, int N) {
  int Bins[64];
#pragma omp target teams distribute parallel for reduction(^ : Bins)
  for (int I = 0; I < N; ++I)
    ++Bins[A[I]];
}

// CHECK-LABEL: plan of {{.*}}_noLoop_
// CHECK: accumulators: no, as the construct is not one loop
void noLoop(int *A, int N) {
  int Bins[64];
#pragma omp target parallel reduction(+ : Bins)

  ++Bins[A[N]];
}

// CHECK-LABEL: plan of {{.*}}_repeated_
// CHECK: accumulators: no, as the construct is not its function's only one
void repeated(int *A, int N) {
  int Bins[64];
#pragma omp target parallel
  for (int Round = 0; Round < N; ++Round)
#pragma omp for reduction(+ : Bins)
    for (int I = 0; I < N; ++I)
      ++Bins[A[I]];
}

// CHECK-LABEL: plan of {{.*}}_forked_
// CHECK: accumulators: no, as the team has code of its own
// CHECK: reduction over the league: by main threads
void forked(int *A, int N) {
  int Bins[64];
#pragma omp target teams distribute reduction(+ : Bins)
  for (int I = 0; I < N; ++I)
#pragma omp parallel for reduction(+ : Bins)
    for (int J = 0; J < N; ++J)
      ++Bins[A[J]];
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

// CHECK-LABEL: plan of {{.*}}_crowded_
// CHECK: accumulators: no, as its items are too large for shared memory
#pragma omp begin declare target
int Table[10000];
#pragma omp allocate(Table) allocator(omp_pteam_mem_alloc)
#pragma omp end declare target
void crowded(int N) {
  int Bins[4000];
#pragma omp target teams distribute parallel for reduction(+ : Bins)
  for (int I = 0; I < N; ++I)
    ++Bins[Table[I]];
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
    A[I] += I;
}
#endif
