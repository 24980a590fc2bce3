// A team's own code is repeated by all threads, or guarded, unless only forking will do.
// RUN: %gpu-ir %s | %plan | FileCheck %s
// RUN: %gpu-ir %s | %opt -passes=ferry-device,'default<O2>' | FileCheck %s --check-prefix=IR
#include <omp.h>
_Noreturn void abort(void);

static void exchange(int *Row) {
  Row[omp_get_thread_num()] = omp_get_team_num();
#pragma omp barrier
}

// CHECK-LABEL: plan of {{.*}}_cudaStyle_
// CHECK-NEXT: execution: Lockstep, as the team's own code is repeated or guarded
// CHECK: guarded runs: 0; barriers: 0
// CHECK-NEXT: team variable: 256 bytes in shared memory
// IR: @ferry_team_local{{.*}} = {{.*}} [256 x i8] undef, align 16
// IR-LABEL: define {{.*}}_cudaStyle_
// IR-NOT: {{alloca|context_address|call .*@exchange|syncPartOfBlock}}
// IR: {{^}}}
void cudaStyle(int *A) {
#pragma omp target teams thread_limit(64)
  {
    int Row[64];
#pragma omp parallel
    {
      exchange(Row);
      A[omp_get_thread_num()] = Row[63 - omp_get_thread_num()];
    }
  }
}

// Start is steady and private. Sum's store is guarded, and so is the store of the result.
// CHECK-LABEL: plan of {{.*}}_rows_
// CHECK: guarded runs: 2; barriers: 4
// CHECK-NEXT: team variable: 4 bytes in shared memory
// CHECK-NOT: team variable
void rows(int *Out, const int *Starts) {
#pragma omp target teams distribute
  for (int Row = 0; Row < 99; ++Row) {
    int Start = Starts[Row], Sum = 0;
#pragma omp parallel for reduction(+ : Sum)
    for (int I = Start; I < 99; ++I)
      Sum += I;
    Out[Row] = Sum;
  }
}

// Another team may be writing what this one loads, so one thread loads it for all.
// CHECK-LABEL: plan of {{.*}}_unsteady_
// CHECK: guarded runs: 1;
void unsteady(int *Seen) {
#pragma omp target teams
  if (!Seen[0])
#pragma omp parallel
    Seen[0] = 1;
}

// CHECK-LABEL: plan of {{.*}}_askedByParameter_
// CHECK: runs: in teams of as many threads as its regions ask for
void askedByParameter(int *A, int Threads) {
#pragma omp target teams
  for (int Pass = 0; Pass < 2; ++Pass)
#pragma omp parallel num_threads(Threads)
    A[omp_get_thread_num()] = Pass;
}

// CHECK-LABEL: plan of {{.*}}_askedByTeam_
// CHECK: runs: in teams of 1024 threads
void askedByTeam(int *A, int Threads) {
#pragma omp target teams
  for (int Pass = 0; Pass < 2; ++Pass)
#pragma omp parallel num_threads(Threads + Pass)
    A[omp_get_thread_num()] = Pass;
}

// CHECK-LABEL: plan of {{.*}}_askedByConstants_
// CHECK: runs: in teams of 32 threads
void askedByConstants(int *A) {
#pragma omp target teams
  {
#pragma omp parallel num_threads(8)
    A[omp_get_thread_num()] = 1;
#pragma omp parallel num_threads(32)
    A[omp_get_thread_num()] = 2;
  }
}

// CHECK-LABEL: plan of {{.*}}_serialLoop_
// CHECK-NEXT: execution: Forked, as a loop of the team's code is for one thread
void serialLoop(int *A) {
#pragma omp target
  {
    for (int I = 1; I < 99; ++I)
      A[I] += A[I - 1];
#pragma omp parallel
    A[omp_get_thread_num()] *= 2;
  }
}

// CHECK-LABEL: plan of {{.*}}_controls_
// CHECK-NEXT: execution: Forked, as the team's code has constructs of its own
void controls(int *A) {
#pragma omp target
  {
    omp_set_num_threads(3);
#pragma omp parallel
    A[omp_get_thread_num()] = 1;
  }
}

// CHECK-LABEL: plan of {{.*}}_stops_
// CHECK-NEXT: execution: Forked, as the team's code may stop the kernel
void stops(int *A, int N) {
#pragma omp target
  {
    if (N)
      abort();
#pragma omp parallel
    A[omp_get_thread_num()] = 1;
  }
}

// CHECK-LABEL: plan of {{.*}}_variableLength_
// CHECK-NEXT: execution: Forked, as the team has an array of variable length
void variableLength(int N) {
#pragma omp target
  {
    int Row[N];
#pragma omp parallel
    Row[omp_get_thread_num()] = 1;
  }
}

// CHECK-LABEL: plan of {{.*}}_large_
// CHECK-NEXT: execution: Forked, as the team's variables do not fit in shared memory
void large(void) {
#pragma omp target
  {
    int Row[20000];
#pragma omp parallel
    Row[omp_get_thread_num()] = 1;
  }
}

// CHECK-LABEL: plan of {{.*}}_overaligned_
// CHECK-NEXT: execution: Forked, as a variable of the team is aligned too strictly
void overaligned(void) {
#pragma omp target
  {
    _Alignas(256) int Row[64];
#pragma omp parallel
    Row[omp_get_thread_num()] = 1;
  }
}
