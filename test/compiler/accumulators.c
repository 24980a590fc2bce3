// Which reductions of arrays lose their private copies.
// RUN: ferry-cc -O1 --offload-arch=sm_90 -nogpulib --offload-device-only -S -emit-llvm %s -o %t.ll
// RUN: %plan < %t.ll | FileCheck %s
// RUN: FileCheck %s --check-prefix=IR < %t.ll
// IR-LABEL: define {{.*}}_histogram_
// IR-NOT: alloca
// IR: atomicrmw add
// IR-LABEL: define {{.*}}_large_
#include <omp.h>

// CHECK-LABEL: plan of {{.*}}_histogram_
// CHECK: execution: Lockstep
// CHECK: at most the teams that the GPU holds at once; reduces over the teams
// CHECK: reductions over regions that add atomically: 1
// CHECK: accumulator: plain, with 256 bytes
void histogram(int *A, int N) {
  int Bins[64];
#pragma omp target teams distribute parallel for reduction(+ : Bins)
  for (int I = 0; I < N; ++I)
    ++Bins[A[I]];
}

// CHECK-LABEL: plan of {{.*}}_large_
// CHECK: accumulator: plain, with 40960 bytes
void large(int *A, int N) {
  int Bins[60000];
#pragma omp target teams distribute parallel for reduction(+ : Bins)
  for (int I = 0; I < N; ++I)
    ++Bins[A[I]];
}

// CHECK-LABEL: plan of {{.*}}_anyLength_
// CHECK: execution: Lockstep
// CHECK: accumulator: plain, with 16384 bytes
void anyLength(int *A, int N) {
  double *Bins = (double *)A;
#pragma omp target teams distribute parallel for reduction(+ : Bins[1 : N])
  for (int I = 0; I < N; ++I)
    ++Bins[A[I]];
}

// CHECK-LABEL: plan of {{.*}}_floats_
// CHECK: accumulator: exact, with 32 bytes
// CHECK: accumulator: exact, with 2048 bytes
void floats(int *A, int N) {
  float Bins[64], Sum;
#pragma omp target teams distribute parallel for reduction(+ : Bins, Sum)
  for (int I = 0; I < N; ++I)
    Bins[A[I]] += 0.5 * I, ++Sum;
}

// CHECK-LABEL: plan of {{.*}}_manyFloats_
// CHECK: accumulator: exact, with 0 bytes
void manyFloats(int *A, int N) {
  float Bins[6000];
#pragma omp target teams distribute parallel for reduction(+ : Bins)
  for (int I = 0; I < N; ++I)
    ++Bins[A[I]];
}

// CHECK-LABEL: plan of {{.*}}_vastFloats_
// CHECK: accumulator: plain
void vastFloats(int *A, int N) {
  float Bins[60000];
#pragma omp target teams distribute parallel for reduction(+ : Bins)
  for (int I = 0; I < N; ++I)
    ++Bins[A[I]];
}

// CHECK-LABEL: plan of {{.*}}_solo_
// CHECK: execution: SoloTeams
// CHECK: accumulator: exact
void solo(int *A, int N) {
  float Bins[64];
#pragma omp target teams distribute reduction(+ : Bins)
  for (int I = 0; I < N; ++I)
    ++Bins[A[I]];
}

// CHECK-LABEL: plan of {{.*}}_oneTeam_
// CHECK: reductions over regions that add atomically: 1
// CHECK: shared memory for variables: 0 bytes
void oneTeam(int *A, int N) {
  int Bins[64];
#pragma omp target parallel for reduction(+ : Bins)
  for (int I = 0; I < N; ++I)
    ++Bins[A[I]];
}

// CHECK-LABEL: plan of {{.*}}_floatsOfOneTeam_
// CHECK: accumulators: no, as a team's floating-point sums would not repeat
void floatsOfOneTeam(int *A, int N) {
  float Bins[64];
#pragma omp target parallel for reduction(+ : Bins)
  for (int I = 0; I < N; ++I)
    ++Bins[A[I]];
}

// CHECK-LABEL: plan of {{.*}}_small_
// CHECK: over the league
// CHECK: accumulators: no, as no array is just added to, at varying places
void small(int *A, int N) {
  int Bins[7];
#pragma omp target teams distribute parallel for reduction(+ : Bins)
  for (int I = 0; I < N; ++I)
    ++Bins[A[I]];
}

// CHECK-LABEL: plan of {{.*}}_allAtOnePlace_
// CHECK: over the league
// CHECK: accumulators: no, as no array is just added to, at varying places
void allAtOnePlace(int *A, int N) {
  double Bins[9];
#pragma omp target teams distribute parallel for reduction(+ : Bins)
  for (int I = 0; I < N; ++I)
    for (int K = 0; K < 9; ++K)
      Bins[K] += A[I];
}

// CHECK-LABEL: plan of {{.*}}_read_
// CHECK: over the league
// CHECK: accumulators: no, as no array is just added to, at varying places
void read(int *A, int N) {
  int Bins[64];
#pragma omp target teams distribute parallel for reduction(+ : Bins)
  for (int I = 0; I < N; ++I)
    A[I] = ++Bins[A[I]];
}

// CHECK-LABEL: plan of {{.*}}_cleared_
// CHECK: over the league
// CHECK: accumulators: no, as no array is just added to, at varying places
void cleared(int *A, int N) {
  int Bins[64];
#pragma omp target teams distribute parallel for reduction(+ : Bins)
  for (int I = 0; I < N; ++I)
    ++Bins[A[I]], Bins[0] = 0;
}

// CHECK-LABEL: plan of {{.*}}_rounded_
// CHECK: over the league
// CHECK: accumulators: no, as no array is just added to, at varying places
void rounded(int *A, int N) {
  double Bins[64];
#pragma omp target teams distribute parallel for reduction(+ : Bins)
  for (int I = 0; I < N; ++I)
    Bins[A[I]] = (float)Bins[A[I]] + 1;
}

// CHECK-LABEL: plan of {{.*}}_negated_
// CHECK: over the league
// CHECK: accumulators: no, as no array is just added to, at varying places
void negated(int *A, int N) {
  int Bins[64];
#pragma omp target teams distribute parallel for reduction(+ : Bins)
  for (int I = 0; I < N; ++I)
    Bins[A[I]] = 1 - Bins[A[I]];
}

// CHECK-LABEL: plan of {{.*}}_punned_
// CHECK: over the league
// CHECK: accumulators: no, as no array is just added to, at varying places
void punned(int *A, int N) {
  int Bins[64];
#pragma omp target teams distribute parallel for reduction(+ : Bins)
  for (int I = 0; I < N; ++I)
    ++((float *)Bins)[A[I]];
}

// CHECK-LABEL: plan of {{.*}}_eitherArray_
// CHECK: over the league
// CHECK: accumulators: no, as no array is just added to, at varying places
void eitherArray(int *A, int N) {
  int Bins[64];
#pragma omp target teams distribute parallel for reduction(+ : Bins)
  for (int I = 0; I < N; ++I)
    ++(I % 2 ? A : Bins)[I];
}

// CHECK-LABEL: plan of {{.*}}_otherOperator_
// CHECK: over the league
// CHECK: accumulators: no, as an item is no sum of numbers
void otherOperator(int *A, int N) {
  int Bins[64];
#pragma omp target teams distribute parallel for reduction(^ : Bins)
  for (int I = 0; I < N; ++I)
    ++Bins[A[I]];
}

// CHECK-LABEL: plan of {{.*}}_teamReads_
// CHECK: over the league
// CHECK: accumulators: no, as a team does more than add to its copy
void teamReads(int *A, int N) {
  float Bins[64];
#pragma omp target teams distribute reduction(+ : Bins)
  for (int I = 0; I < N; ++I) {
#pragma omp parallel for reduction(+ : Bins)
    for (int J = 0; J < N; ++J)
      ++Bins[A[J]];
    A[I] = (int)Bins[0];
  }
}

// CHECK-LABEL: plan of {{.*}}_otherItem_
// CHECK: accumulators: no, as a region's reduction has other items too
void otherItem(int *A, int N) {
  float Bins[64];
#pragma omp target teams distribute reduction(+ : Bins)
  for (int I = 0; I < N; ++I) {
    int Own = 0;
#pragma omp parallel for reduction(+ : Bins, Own)
    for (int J = 0; J < N; ++J)
      ++Bins[A[J]], ++Own;
    A[I] = Own;
  }
}

// CHECK-LABEL: plan of {{.*}}_repeated_
// CHECK: accumulators: no, as no array is just added to
void repeated(int *A, int N) {
  int Bins[64];
#pragma omp target parallel
  for (int Round = 0; Round < N; ++Round)
#pragma omp for reduction(+ : Bins)
    for (int I = 0; I < N; ++I)
      ++Bins[A[I]];
}

#pragma omp begin declare target
int Table[10000];
#pragma omp allocate(Table) allocator(omp_pteam_mem_alloc)
#pragma omp end declare target

// CHECK-LABEL: plan of {{.*}}_crowded_
// CHECK: accumulator: plain, with 4028 bytes
void crowded(int *A, int N) {
  int Bins[4000];
#pragma omp target teams distribute parallel for reduction(+ : Bins)
  for (int I = 0; I < N; ++I)
    ++Bins[Table[I]];
}
