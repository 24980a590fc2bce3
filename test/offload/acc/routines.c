// `routine`, and `declare` of globals, across files.
// REQUIRES: clang22
// BUILD: %cc -acc %s %S/Inputs/other.c -lm -o %t
// RUN: %t
#include "check.h"
#include <openacc.h>

#include <math.h>

enum { N = 50 };

extern int Scale;
#pragma acc declare create(Scale)
#pragma acc routine seq
int scaled(int Value);
#pragma acc routine vector
int sumOf(const int *Values, int Count);
#pragma acc routine(fmin) seq

static int Offsets[2] = {1, 2}, *Table, *Raw, Large[N];
#pragma acc declare copyin(Offsets) create(Table) deviceptr(Raw) link(Large)
static const int Weights[] = {10, 20};

static int combine(int I) { return Offsets[I % 2] + Table[I] + Raw[0] + Large[I] + Weights[I % 2]; }

CASE(RoutinesSeeTheDevicesGlobals) {
  int Values[N], Out[N];
  for (int I = 0; I < N; ++I)
    Values[I] = I, Large[I] = 100;
  Scale = 2, Offsets[0] = -1, Table = Values, Raw = acc_malloc(sizeof(int));
  acc_memcpy_to_device(Raw, &Values[7], sizeof(int));
#pragma acc update device(Scale)
  Scale = 5;
#pragma acc data copyin(Large)
#pragma acc parallel loop copyin(Table[0 : N])
  for (int I = 0; I < N; ++I)
    Out[I] = scaled(combine(I)) + (int)fmin(I, 0);
  CHECK_EACH(N, Out[I], 2 * ((I % 2 ? 22 : 11) + I + 107));
  acc_free(Raw);
}

#pragma acc routine gang
static void addSums(int (*Rows)[N], int *Sums, int Count) {
#pragma acc loop gang
  for (int Row = 0; Row < Count; ++Row)
    Sums[Row] += sumOf(Rows[Row], N);
}

CASE(LoopsInRoutines) {
  int Rows[4][N], Sums[4] = {0};
  for (int I = 0; I < 4 * N; ++I)
    Rows[I / N][I % N] = I / N;
#pragma acc parallel num_gangs(3) vector_length(32)
  addSums(Rows, Sums, 4);
#pragma acc parallel loop
  for (int Row = 0; Row < 4; ++Row)
    Sums[Row] += sumOf(Rows[Row], N);
  addSums(Rows, Sums, 4);
  CHECK_EACH(4, Sums[I], 3 * N * I);
}

#pragma acc routine seq bind(later)
static int byName(void) { return 0; }
#pragma acc routine seq bind("elsewhere")
static int bySymbol(void) { return 0; }
#pragma acc routine seq nohost
static int both(void) { return byName() * 10 + bySymbol(); }

CASE(BindNamesWhatTheDeviceCalls) {
  int Result = 0;
#pragma acc serial copy(Result)
  Result = both() + byName() * 100;
  CHECK(Result == 223 && byName() == 0);
}

int later(void) { return 2; }
