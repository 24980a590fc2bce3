// `kernels` gives the results of the code as it is written, whatever it runs in parallel.
// REQUIRES: clang22
// BUILD: %cc -acc %s -o %t
// RUN: %t
#include "check.h"
#include <openacc.h>

#include <math.h>

enum { N = 90 };

static int A[N], B[N];

static void reset(void) {
  for (int I = 0; I < N; ++I)
    A[I] = I, B[I] = 0;
}

__attribute__((noinline)) static void addOne(int *To, const int *From, int Count) {
#pragma acc kernels
  for (int I = 0; I < Count; ++I)
    To[I] = From[I] + 1;
}

CASE(PointersAreComparedAtTheLaunch) {
  reset();
#pragma acc data copy(A, B)
  {
    addOne(B, A, N);
    addOne(A + 1, A, 0);
    addOne(B + 11, B + 10, N - 11);
    addOne(A, B + 1, 5);
  }
  CHECK_EACH(N, B[I], I + 1);
  B[10] = 100;
#pragma acc data copy(B)
  addOne(B + 11, B + 10, N - 11);
  CHECK_EACH(N, B[I], I < 10 ? I + 1 : I + 90);
  CHECK_EACH(N, A[I], I < 5 ? I + 3 : I);
}

__attribute__((noinline)) static void gather(int *To, int *From, int *Where, int Count) {
#pragma acc kernels present(To, From, Where)
  for (int I = 1; I < Count; ++I)
    To[I] = From[Where[I] - 1] + 2;
}

CASE(PointersOfUnknownReachAreComparedByTheirMappings) {
  int Out[N] = {0};
  reset();
#pragma acc data copy(A, B, Out)
  {
    gather(Out, A, A, N);
    gather(B, B, A, N);
  }
  CHECK_EACH(N, Out[I], I ? I + 1 : 0);
  CHECK_EACH(N, B[I], 2 * I);
}

__attribute__((noinline)) static void addRows(int *Grid, int Rows, int Columns, int Pitch) {
#pragma acc kernels present(Grid)
  for (int Row = 0; Row < Rows; ++Row)
    for (int Column = 0; Column < Columns; ++Column)
      Grid[Row * Pitch + Column] = Grid[Row * Pitch + Column] * 2 + Row;
}

CASE(RowsThatRunIntoEachOtherKeepTheirOrder) {
  for (int Pitch = 0; Pitch <= 6; Pitch += 3) {
    int Expected[N] = {0};
    reset();
#pragma acc data copy(B)
    addRows(B, 9, 6, Pitch);
    for (int I = 0; I < 9 * 6; ++I)
      Expected[I / 6 * Pitch + I % 6] = Expected[I / 6 * Pitch + I % 6] * 2 + I / 6;
    CHECK_EACH(N, B[I], Expected[I]);
  }
}

CASE(ScalarsAreCopiedBack) {
  int Sum = 1, Most = 0, Last = 0, Carried = 0, Temporary, I, Truncated = 0;
  double Least = 50;
  reset();
#pragma acc kernels
  {
    for (I = 0; I < N; ++I) {
      Temporary = A[I] * 2;
      Sum = Sum + Temporary;
      if (A[I] % 50 > Most)
        Most = A[I] % 50;
      Least = fmin(Least, A[I] + 2.5);
    }
    for (int J = 0; J < N; ++J)
      Last = A[J];
    for (int J = 0; J < N; ++J)
      B[J] = Carried += A[J];
    for (int J = 0; J < N; ++J)
      Truncated += A[J] % 2 ? -0.5 : 1.5;
    A[0] = Sum + Last;
  }
  CHECK(Sum == 8011 && Most == 49 && Least == 2.5 && Last == 89 && Carried == 4005 && I == N &&
        Truncated == 0 && A[0] == 8100);
  CHECK_EACH(N, B[I], I * (I + 1) / 2);
}

CASE(LoopsAroundKernels) {
  int Rounds = 0, Largest = 0;
  reset();
#pragma acc kernels
  {
    while (1) {
      const int Step = ++Rounds;
      for (int J = 0; J < N; ++J)
        B[J] = A[N - 1 - J] + Step;
#pragma acc loop independent gang(2) vector(32)
      for (int J = 0; J < N; ++J)
        A[J] = B[J];
      Largest = A[0];
      if (Step == 4)
        break;
    }
  }
  CHECK(Rounds == 4 && Largest == 10);
  CHECK_EACH(N, A[I], I + 10);
#pragma acc kernels
  {
    const int First = A[0];
    for (int Round = 0; A[1] < 20; ++Round) {
      for (int J = 0; J < N; ++J)
        B[J] = A[N - 1 - J];
      for (int J = 0; J < N; ++J)
        A[N - 1 - J] = B[J] + First;
    }
  }
  CHECK_EACH(N, A[I], I + 20);
}

int Limit = N;

CASE(AScalarThatIsPresentHasTheDevicesValue) {
  reset();
  acc_copyin(&Limit, sizeof Limit);
#pragma acc kernels
  Limit = A[7];
#pragma acc kernels
  for (int J = 0; J < Limit; ++J)
    B[J] = 1;
  acc_delete(&Limit, sizeof Limit);
  CHECK_EQ(Limit, N);
  CHECK_EACH(N, B[I], I < 7);
}
