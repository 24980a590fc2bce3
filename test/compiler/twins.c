// Which kernels get twins of 32 bits, or with teams of a fixed size.
// RUN: %gpu-ir %s | %plan | FileCheck %s
// RUN: ferry-cc -O2 -S -emit-llvm --offload-arch=sm_90 -nogpulib --offload-device-only %s -o %t.ll
// RUN: sed -nE 's/^define.*_([a-zA-Z]+)_l[0-9]+_packed\(.*/\1/p' %t.ll | sort | xargs \
// RUN:   | grep -x 'givenLength lengthInMemory shortRows'
// RUN: sed -n '/^define.*_shortRows_l[0-9]*_packed(/,/^}/p' %t.ll > %t.packed
// RUN: grep -q sreg.tid.y %t.packed && not grep nvvm.barrier %t.packed
// RUN: sed -n '/^define.*_cube_l[0-9]*_narrow(/,/^}/p' %t.ll > %t.narrow
// RUN: grep -q store %t.narrow && not grep -E 'div.* i64' %t.narrow
#include <omp.h>

#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#define ROW(LENGTH, ...)                                                                           \
  PRAGMA(omp parallel for __VA_ARGS__)                                                             \
  for (int K = 0; K < (LENGTH); ++K)                                                               \
  A[I * 999 + K] += 1
#define ROWS(...)                                                                                  \
  PRAGMA(omp target teams distribute __VA_ARGS__)                                                  \
  for (int I = 0; I < N; ++I)

// CHECK-LABEL: plan of {{.*}}_cube_
// CHECK: twin without a loop: no, as its threads share
// CHECK: twin of 32 bits: yes
void cube(int *A, int N) {
  ROWS(parallel for collapse(3)) for (int J = 0; J < N; ++J) for (int K = 0; K < N; ++K) A[I + J] = K;
}

// CHECK-LABEL: plan of {{.*}}_line_
// CHECK: twin of 32 bits: no, as its indices take no long division
// CHECK: twin with full teams: no, as its teams share no loop
void line(long *A, long M, int N) { ROWS(parallel for) A[I] = I / M;
}

// CHECK-LABEL: plan of {{.*}}_shortRows_
// CHECK: twin with packed teams: yes
// CHECK: twin with a team for each iteration: yes
// CHECK: twin with full teams: no
void shortRows(int *A, int N) {
  ROWS() {
    ROW(20);
    ROW(256);
  }
}

// CHECK-LABEL: plan of {{.*}}_longRows_
// CHECK: twin with packed teams: no, as its inner loops may be long
void longRows(int *A, int N) { ROWS() ROW(257); }

// CHECK-LABEL: plan of {{.*}}_givenLength_
// CHECK: twin with packed teams: yes
void givenLength(int *A, int N, int M) {
  ROWS() {
    ROW(M);
    ROW(M - 1);
  }
}

// CHECK-LABEL: plan of {{.*}}_lengthInMemory_
// CHECK: twin with packed teams: yes
void lengthInMemory(int *A, const int *Lengths, int N) { ROWS() ROW(Lengths[I]); }

// CHECK-LABEL: plan of {{.*}}_twoPasses_
// CHECK: twin with packed teams: no, as its inner loops may be long
void twoPasses(int *A, int N, int M) {
  ROWS() {
    ROW(M * M);
    ROW(M);
  }
}

// CHECK-LABEL: plan of {{.*}}_asksForThreads_
// CHECK: twin with packed teams: no, as it may care which threads it has
// CHECK: twin with a team for each iteration: yes
void asksForThreads(int *A, int N) { ROWS() ROW(20, num_threads(64)); }

// CHECK-LABEL: plan of {{.*}}_asksItsNumber_
// CHECK: twin with packed teams: no, as it may care which threads it has
void asksItsNumber(int *A, int N) { ROWS() ROW(20) + omp_get_thread_num(); }

// CHECK-LABEL: plan of {{.*}}_givenTeams_
// CHECK: twin with a team for each iteration: no, as a clause shares out
// CHECK: twin with full teams: yes
void givenTeams(int *A, int N, int M) { ROWS(num_teams(M)) ROW(20); }

// CHECK-LABEL: plan of {{.*}}_scheduledTeams_
// CHECK: twin with a team for each iteration: no, as a clause shares out
void scheduledTeams(int *A, int N) { ROWS(dist_schedule(static, 3)) ROW(20); }

// CHECK-LABEL: plan of {{.*}}_variableTeams_
// CHECK: twin with full teams: no, as the size of its teams varies
void variableTeams(int *A, int N, int M) { ROWS(thread_limit(M)) ROW(20); }

// CHECK-LABEL: plan of {{.*}}_largeTeamArray_
// CHECK: twin with packed teams: yes
void largeTeamArray(int *Out, int N) {
  ROWS() {
    int Tile[999], *A = Tile - I * 999;
    ROW(20);
    Out[I] = Tile[N];
  }
}
