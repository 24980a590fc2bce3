// A kernel's fast form is taken only if what it assumes holds.
// RUN: %t
#include "check.h"

enum { N = 64 };

static void storeThenLoad(int *To, const int *From) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < N; ++I) {
    const int Old = From[4 * I];
    To[4 * I] = Old + 1;
    To[4 * I + 1] = From[4 * I];
  }
}

CASE(PointersMayLeadToTheSameData) {
  int A[4 * N] = {0}, B[4 * N] = {0};
#pragma omp target data map(A, B)
  {
    storeThenLoad(A, A);
    storeThenLoad(B, A);
  }
  CHECK_EACH(N, A[4 * I + 1], 1);
  CHECK_EACH(N, B[4 * I] * 10 + B[4 * I + 1], 21);
}

CASE(SectionsMayStartAnywhere) {
  _Alignas(16) int Data[4 * N + 3];
  for (int I = 0; I < COUNT(Data); ++I)
    Data[I] = I;
  for (int Shift = 0; Shift < 4; ++Shift) {
    int Sums[N], *From = Data + Shift;
#pragma omp target teams distribute parallel for map(to : From[0 : 4 * N]) map(from : Sums)
    for (int I = 0; I < N; ++I)
      Sums[I] = From[4 * I] + From[4 * I + 1] + From[4 * I + 2] + From[4 * I + 3];
    CHECK_EACH(N, Sums[I], 16 * I + 4 * Shift + 6);
  }
}

static struct {
  int Slope, Offset;
} Line;

static int readLine(int *Through) {
  int Got = 0;
#pragma omp target map(Got)
  {
    if (Through)
      *Through += 5;
    Got = Line.Slope * 10 + Line.Offset;
  }
  return Got;
}

CASE(SmallObjectIsTheDevicesCopyIfItHasOne) {
  Line.Slope = 1, Line.Offset = 2;
  CHECK_EQ(readLine(NULL), 12);
#pragma omp target data map(to : Line)
  {
    Line.Slope = 7;
    CHECK_EQ(readLine(NULL), 12);
  }
  CHECK_EQ(readLine(NULL), 72);
}

CASE(SmallObjectMayHaveAnotherName) {
  Line.Slope = 1, Line.Offset = 2;
  CHECK_EQ(readLine(&Line.Offset), 17);
  CHECK_EQ(Line.Offset, 7);
}

CASE(SmallObjectsBesideALargeParcel) {
  int Weights[3] = {1, 2, 3}, Sums[40] = {0};
  Line.Slope = 4, Line.Offset = 5;
#pragma omp target teams distribute parallel for firstprivate(Weights)
  for (int I = 0; I < 40; ++I)
    Sums[I] += Weights[1] * Line.Slope + Line.Offset + I;
  CHECK_EACH(40, Sums[I], 13 + I);
}
