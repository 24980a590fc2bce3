// The steps that have one form only: each changes its construct, and leaves its neighbour alone.
// RUN: %gpu-ir %s -o %t.ll
// RUN: %opt %t.ll -passes=ferry-read | FileCheck %s --check-prefix=READ \
// RUN:   --implicit-check-not='call {{.*}}@__kmpc_{{target_init|parallel_}}'
// RUN: %opt %t.ll -passes=ferry-read,ferry-tasks | FileCheck %s --check-prefix=TASKS
// RUN: %opt %t.ll -passes=ferry-read,ferry-cancellation | FileCheck %s --check-prefix=CANCEL
// RUN: %opt %t.ll -passes=ferry-read,ferry-copyprivate | FileCheck %s --check-prefix=COPY
// RUN: %opt %t.ll -passes=ferry-read,ferry-ordered-atomics | FileCheck %s --check-prefix=ORDER
// RUN: %opt %t.ll -passes=ferry-read,ferry-functions | FileCheck %s --check-prefix=FUNCTIONS
// RUN: %opt %t.ll -passes=ferry-read,ferry-functions | FileCheck %s --check-prefix=ARRAY
// RUN: %opt %t.ll -passes=ferry-read,ferry-dispatch | FileCheck %s --check-prefix=DISPATCH
// RUN: %opt %t.ll -passes=ferry-read,ferry-library-calls | FileCheck %s --check-prefix=LIBRARY
// RUN: %opt %t.ll -passes=ferry-device | FileCheck %s --check-prefix=LINKED \
// RUN:   --implicit-check-not='call {{.*}}@{{__kmpc_|__ferry_get_context}}'
#include <omp.h>
#pragma omp begin declare target
extern "C" {
void elsewhere(void *);

// TASKS-LABEL: define {{.*}}@tasks
// TASKS: call void @__ferry_begin_task
// TASKS-NEXT: call i32 @{{.*}}omp_task_entry
// TASKS: call void @__ferry_taskloop
void tasks(int *A) {
#pragma omp task
  ++A[0];
#pragma omp taskloop
  for (int I = 0; I < 9; ++I)
    ++A[I];
}

// READ-LABEL: define {{.*}}@cancelled
// READ: [ "ferry.parallel"(i32 1, i32 7) ]
// CANCEL-LABEL: define {{.*}}@cancelled_omp_outlined(
// CANCEL: call void @__ferry_enter_cancellable_region
// CANCEL: call void @__ferry_enter_cancellable_loop
void cancelled(int *A) {
#pragma omp parallel num_threads(7)
  {
#pragma omp cancel parallel if (A[0])
#pragma omp for
    for (int I = 0; I < 9; ++I) {
#pragma omp cancel for if (A[I])
    }
  }
}

// CANCEL-LABEL: define {{.*}}@broadcast_omp_outlined(
// CANCEL-NOT: cancel
// CANCEL: ret void
// COPY-LABEL: define {{.*}}@broadcast_omp_outlined(
// COPY: call void @__ferry_copy_private
// FUNCTIONS-LABEL: define {{.*}}@broadcast_omp_outlined(
// FUNCTIONS: call void @__ferry_parallel_nested
void broadcast(int *A) {
#pragma omp parallel
  {
    int Value;
#pragma omp single copyprivate(Value)
    Value = A[0];
#pragma omp parallel
    A[Value] = 1;
  }
}

// ORDER-LABEL: define {{.*}}@ordered
// ORDER: call void @__ferry_fence
// ORDER-NEXT: atomicrmw add {{.*}} monotonic
// ORDER-NEXT: call void @__ferry_fence
// ORDER-NOT: __ferry_fence
// ORDER: ret void
void ordered(int *A) {
  __atomic_fetch_add(A, 1, __ATOMIC_SEQ_CST);
  __atomic_fetch_sub(A, 1, __ATOMIC_RELAXED);
}

// READ-LABEL: define {{.*}}@allocated
// READ: alloca [5 x i32]
// READ: call void @elsewhere({{.*}}addrspace(3) @ForTeam
void allocated() {
  int Own[5], ForTeam[7];
#pragma omp allocate(Own) allocator(omp_const_mem_alloc)
#pragma omp allocate(ForTeam) allocator(omp_pteam_mem_alloc)
  elsewhere(Own);
  elsewhere(ForTeam);
}

// DISPATCH-LABEL: define {{.*}}@broadcast_omp_outlined(
// DISPATCH-NOT: __ferry_prepare_dispatch
// DISPATCH-LABEL: define {{.*}}@dynamic_omp_outlined(
// DISPATCH: call void @__ferry_prepare_dispatch
void dynamic(int *A) {
#pragma omp parallel for schedule(dynamic)
  for (int I = 0; I < 9; ++I)
    ++A[I];
}

// LIBRARY-LABEL: define {{.*}}@converted
// LIBRARY: call double @__ferry_wide_to_double
// LIBRARY: sitofp i64
double converted(__int128 Wide, long Plain) { return double(Wide) + double(Plain); }

// LINKED-LABEL: define {{.*}}@threadNumber
// LINKED: load ptr, {{.*}}@__ferry_context_address
int threadNumber() { return omp_get_thread_num(); }
}
#pragma omp end declare target

// ARRAY-LABEL: define {{.*}}variableLength{{.*}}_omp_outlined(
// ARRAY: call ptr @__ferry_add_to_pile
void variableLength(int N) {
  int Row[N];
#pragma omp target parallel private(Row)
  elsewhere(Row);
}
