// Flattening, counting and unrolling of loops with a static schedule.
// RUN: %gpu-ir %s | %plan | FileCheck %s
// RUN: %gpu-ir -O0 -ftrapv %s | %plan | FileCheck %s --check-prefix=TRAPV
// RUN: %gpu-ir %s | %opt -passes=ferry-read,ferry-kernels,ferry-functions | FileCheck %s \
// RUN:   --check-prefix=IR --implicit-check-not='call void @__kmpc_{{.*}}static_init' \
// RUN:   --implicit-check-not=vectorize.enable
// TRAPV-LABEL: plan of {{.*}}_flat_
// TRAPV: loop: whole, to each team; counted
// IR: call void @__ferry_find_last_team
// IR: %pieces = phi i32
// IR: @__kmpc_dispatch_init_4(ptr %{{[0-9]+}},
// IR: llvm.loop.unroll.disable
#include <omp.h>

// CHECK-LABEL: plan of {{.*}}_flat_
// CHECK: loop: whole, to each team; counted
// CHECK-NEXT: flattened: yes
// CHECK-NEXT: loop: among the threads of all teams; counted; not unrolled
void flat(int *A, int N) {
#pragma omp target teams distribute parallel for simd
  for (int I = 0; I < N; ++I)
    A[I] = 1;
}

// CHECK-LABEL: plan of {{.*}}_teamSchedule_
// CHECK: loop: among teams
// CHECK-NEXT: flattened: no, as its teams have a schedule of their own
// CHECK-NEXT: loop: among threads; counted; may be unrolled
void teamSchedule(int *A, int N) {
#pragma omp target teams distribute parallel for dist_schedule(static, 64)
  for (int I = 0; I < N; ++I)
    A[I] = 1;
}

// CHECK-LABEL: plan of {{.*}}_threadSchedule_
// CHECK: flattened: no, as its threads have a schedule of their own
void threadSchedule(int *A, int N) {
#pragma omp target teams distribute parallel for schedule(static, 2)
  for (int I = 0; I < N; ++I)
    A[I] = 1;
}

// CHECK-LABEL: plan of {{.*}}_dispatched_
// CHECK: flattened: no, as its threads have a schedule of their own
void dispatched(int *A, int N) {
#pragma omp target teams distribute parallel for schedule(dynamic)
  for (int I = 0; I < N; ++I)
    A[I] = 1;
}

// CHECK-LABEL: plan of {{.*}}_teamsAlone_
// CHECK: flattened: no, as no region shares out its iterations
void teamsAlone(int *A, int N) {
#pragma omp target teams distribute
  for (int I = 0; I < N; ++I)
    A[I] = 1;
}

// CHECK-LABEL: plan of {{.*}}_otherRegion_
// CHECK: flattened: no, as the kernel has other regions
void otherRegion(int *A, int N) {
#pragma omp target teams
  {
#pragma omp distribute parallel for
    for (int I = 0; I < N; ++I)
      A[I] = 1;
#pragma omp parallel
    A[N + omp_get_thread_num()] = 2;
  }
}

static void orphaned(int *A, int N) {
#pragma omp distribute parallel for
  for (int I = 0; I < N; ++I)
    A[I] = 1;
}

// CHECK-LABEL: plan of {{.*}}_inFunction_
// CHECK: flattened: no, as other code starts its region too
void inFunction(int *A, int N) {
#pragma omp target teams
  orphaned(A, N);
}

// CHECK-LABEL: plan of {{.*}}_longThreads_
// CHECK: loop: among the threads of all teams; counted; may be unrolled
void longThreads(int *A, int N) {
#pragma omp target teams distribute parallel for reduction(+ : N)
  for (int I = 0; I < 999; ++I)
    N += A[I];
}

// CHECK-LABEL: plan of {{.*}}_divides_
// CHECK: loop: among the threads of all teams; counted; not unrolled
void divides(long *A, long N, long By) {
#pragma omp target teams distribute parallel for reduction(+ : N)
  for (int I = 0; I < 999; ++I)
    N += A[I] / By;
}

// CHECK-LABEL: plan of {{.*}}_threadsByTeam_
// CHECK: flattened: no, as its teams may have different numbers of threads
void threadsByTeam(int *A, int N) {
#pragma omp target teams
#pragma omp distribute parallel for num_threads(1 + omp_get_team_num())
  for (int I = 0; I < N; ++I)
    A[I] = I;
}
