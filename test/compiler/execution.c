// How a kernel runs. Forked is the general form.
// RUN: %gpu-ir -fopenmp-extensions %s | %plan | FileCheck %s
// RUN: %gpu-ir -fopenmp-extensions %s | %opt -passes=ferry-read,ferry-kernels | FileCheck %s --check-prefix=IR
#include <omp.h>
#pragma omp begin declare target
void elsewhere(void *);
#pragma omp end declare target

// CHECK-LABEL: plan of {{.*}}_combined_
// CHECK-NEXT: execution: Lockstep, as the team only starts regions
// IR-LABEL: define {{.*}}_combined_
// IR: call void @__ferry_parallel_lockstep
void combined(int *A) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < 99; ++I)
    A[I] = 1;
}

// CHECK-LABEL: plan of {{.*}}_teamCode_
// CHECK-NEXT: execution: Forked, as a function that the team calls may start a region
// CHECK: slow: one thread of each team runs the code between parallel regions
// IR-LABEL: define {{.*}}_teamCode_
// IR: call i32 @__ferry_await_region
void teamCode(int *A) {
#pragma omp target
  {
    elsewhere(A);
#pragma omp parallel
    A[1 + omp_get_thread_num()] = 2;
  }
}

// CHECK-LABEL: plan of {{.*}}_writtenVariable_
// CHECK-NEXT: execution: Lockstep, as the team's own code is repeated or guarded
// CHECK: team variable: 4 bytes in shared memory
void writtenVariable(int *A) {
  int Flag;
#pragma omp target teams private(Flag)
#pragma omp parallel
  {
#pragma omp single
    Flag = 1;
    A[omp_get_thread_num()] = Flag;
  }
}

// CHECK-LABEL: plan of {{.*}}_writtenSection_
// CHECK-NEXT: execution: Forked, as a loop of the team's code is for one thread
void writtenSection(int *A) {
#pragma omp target teams reduction(+ : A[0 : 4])
#pragma omp parallel
#pragma omp atomic
  ++A[omp_get_thread_num() % 4];
}

// CHECK-LABEL: plan of {{.*}}_separateLoop_
// CHECK-NEXT: execution: SoloThreads, as its 'teams loop' holds no region
void separateLoop(int *A) {
#pragma omp target
#pragma omp teams loop
  for (int I = 0; I < 99; ++I)
    A[I] = 1;
}

// CHECK-LABEL: plan of {{.*}}_regionInSeparateLoop_
// CHECK-NEXT: execution: Forked, as the body of its 'teams loop' holds a region
void regionInSeparateLoop(int *A) {
#pragma omp target
#pragma omp teams loop
  for (int I = 0; I < 99; ++I)
#pragma omp parallel for
    for (int J = 0; J < 99; ++J)
      A[I * 99 + J] = 1;
}

// CHECK-LABEL: plan of {{.*}}_noRegion_
// CHECK-NEXT: execution: SoloTeams, as it starts no region
// CHECK: tells the host of its end: yes
void noRegion(int *A) {
#pragma omp target teams distribute
  for (int I = 0; I < 99; ++I)
    A[I] = 1;
}

// CHECK-LABEL: plan of {{.*}}_unknownCallee_
// CHECK-NEXT: execution: Forked, as a function that it calls may start a region
// CHECK: tells the host of its end: no
void unknownCallee(int *A) {
#pragma omp target teams distribute
  for (int I = 0; I < 99; ++I)
    elsewhere(A + I);
}

// CHECK-LABEL: plan of {{.*}}_asks_
// CHECK-NEXT: execution: Forked, as it asks how many threads a team has
void asks(int *A) {
#pragma omp target
  A[0] = omp_get_max_threads();
}

// CHECK-LABEL: plan of {{.*}}_prints_
// CHECK: tells the host of its end: no
int puts(const char *);
void prints(void) {
#pragma omp target
  puts("text");
}

// CHECK-LABEL: plan of {{.*}}_bare_
// CHECK-NEXT: execution: Lockstep, as it is bare
// CHECK-NEXT: runs: on the grid that its clauses give
void bare(int *A) {
#pragma omp target teams ompx_bare num_teams(2) thread_limit(32)
  A[0] = 1;
}
