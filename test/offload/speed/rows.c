// Loops over rows, for which a launch may take a twin that gives each row a warp.
// RUN: %t
#include "check.h"

enum { Most = 4300 * 33 };
static int In[Most], Out[Most];

static void fillRows(void) {
  for (int I = 0; I < Most; ++I)
    In[I] = I % 11, Out[I] = 1;
}

static int sumOf(int Row, int Length) {
  int Sum = 0;
  for (int K = 0; K < Length; ++K)
    Sum += In[Row * Length + K];
  return Sum;
}

static void centre(int Rows, int Length) {
  fillRows();
#pragma omp target teams distribute map(to : In) map(Out)
  for (int Row = 0; Row < Rows; ++Row) {
    int Sum = 0;
#pragma omp parallel for reduction(+ : Sum)
    for (int K = 0; K < Length; ++K)
      Sum += In[Row * Length + K];
#pragma omp parallel for
    for (int K = 0; K < Length; ++K)
      Out[Row * Length + K] -= Sum;
  }
  CHECK_EACH(Most, Out[I], I < Rows * Length ? 1 - sumOf(I / Length, Length) : 1);
}

CASE(TeamsKeepTheirVariablesApart) {
  centre(1, 1), centre(7, 31), centre(10, 32), centre(3, 300), centre(4299, 33);
}

CASE(PackedTeamsCarrySmallItems) {
  int Small[6][5] = {{0}};
#pragma omp target teams distribute
  for (int Row = 0; Row < 6; ++Row)
#pragma omp parallel for
    for (int K = 0; K < 5; ++K)
      Small[Row][K] += Row * 5 + K;
  CHECK_EACH(30, Small[I / 5][I % 5], I);
}

CASE(WhatSurroundsSimdHappensOnce) {
  for (int Length = 15; Length < 100; Length += 17) {
    fillRows();
#pragma omp target teams distribute parallel for map(to : In) map(Out)
    for (int Row = 0; Row < 9; ++Row) {
      int Sum = 100;
#pragma omp simd reduction(+ : Sum)
      for (int K = 0; K < Length; ++K)
        Sum += In[Row * Length + K];
      Out[Row] += Sum;
    }
    CHECK_EACH(10, Out[I], I < 9 ? 101 + sumOf(I, Length) : 1);
  }
}

CASE(SimdReadsAheadOfItsStores) {
  for (int Length = 40; Length < 70; Length += 25) {
    fillRows();
#pragma omp target teams distribute map(In)
    for (int Row = 0; Row < 5; ++Row)
#pragma omp simd
      for (int K = 0; K < Length; ++K)
        In[Row * 100 + K] = In[Row * 100 + K + 1] + 1;
    CHECK_EACH(500, In[I], I % 100 < Length ? (I + 1) % 11 + 1 : I % 11);
  }
}
