// Where the variables of a Forked team live.
// RUN: %gpu-ir %s | %plan | FileCheck %s
// RUN: %gpu-ir %s | %opt -passes=ferry-read,ferry-kernels,ferry-unforked,ferry-functions \
// RUN:   | FileCheck %s --check-prefix=IR --implicit-check-not='call {{.*}}@__kmpc_alloc_shared'
#include <omp.h>
#pragma omp begin declare target
void elsewhere(int *);
#pragma omp end declare target

// CHECK-LABEL: plan of {{.*}}_onlyRead_
// CHECK: capture by value: yes
// CHECK-NOT: team variable
// CHECK: shared memory for variables: 0 bytes
// IR-LABEL: define {{.*}}_onlyRead_
// IR: store i32 {{.*}}@ferry_capture
void onlyRead(void) {
#pragma omp target
  {
    int Value = omp_get_team_num();
    elsewhere(0);
#pragma omp parallel
    elsewhere((int *)0 + Value);
  }
}

// CHECK-LABEL: plan of {{.*}}_written_
// CHECK: capture by value: no, as the region may write to it
// CHECK-NEXT: team variable: 4 bytes in shared memory
// IR-LABEL: define {{.*}}_written_
// IR: @ferry_team_local
void written(void) {
#pragma omp target
  {
    int Value = 0;
    elsewhere(0);
#pragma omp parallel
#pragma omp atomic
    ++Value;
  }
}

// CHECK-LABEL: plan of {{.*}}_escaping_
// CHECK: capture by value: no, as it has other names
void escaping(void) {
#pragma omp target
  {
    int Value = 0;
    elsewhere(&Value);
#pragma omp parallel
    elsewhere((int *)0 + Value);
  }
}

// CHECK-LABEL: plan of {{.*}}_arrays_
// CHECK: capture by value: no, as it is no scalar
// CHECK: team variable: 400 bytes in shared memory
// CHECK-NEXT: team variable: 80000 bytes on the heap
// IR-LABEL: define {{.*}}_arrays_
// IR: call ptr @__ferry_allocate_variable(i64 80000
void arrays(void) {
#pragma omp target
  {
    int Small[100], Large[20000];
    elsewhere(0);
#pragma omp parallel
    Small[omp_get_thread_num()] = Large[omp_get_thread_num()] = 1;
  }
}

// A function asks when it runs, unless no region can follow.
#pragma omp begin declare target
// IR-LABEL: define {{.*}}@mayFork
// IR: call ptr @__ferry_place_local
// IR: call void @__ferry_parallel_orphaned
int mayFork(void) {
  int Count = 0;
#pragma omp parallel
#pragma omp atomic
  ++Count;
  return Count;
}

// IR-LABEL: define {{.*}}@neverForks
// IR-NOT: __ferry_place_local
// IR: ret i32
int neverForks(int **Out) {
  int Count = 0;
  *Out = &Count;
  return **Out;
}
#pragma omp end declare target

// A thread of a region cannot fork, so it calls a copy that does not ask.
// IR-LABEL: define internal {{.*}}@mayFork.unforked
// IR-NOT: __ferry_place_local
// IR: call void @__ferry_parallel_nested
void callsInRegion(int *A) {
#pragma omp target parallel
  A[omp_get_thread_num()] = mayFork();
}
