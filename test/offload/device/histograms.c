// Array reductions with computed indices. On a GPU, sums share one copy in each block; some cases
// come close to that form and must not be taken for it.
// RUN: %t
#include "check.h"

#include <math.h>

enum { Bins = 40, Rounds = 2503, Trips = Bins * Rounds };

CASE(CountsAddToTheOriginal) {
  int Up[Bins] = {[3] = 7};
  long Down[Bins] = {0};
#pragma omp target teams distribute parallel for reduction(+ : Up, Down[ : Bins])
  for (int I = 0; I < Trips; ++I) {
    ++Up[I % Bins];
    Down[I * 7L % Bins] = Down[I * 7L % Bins] - (1L << 33);
  }
  CHECK_EACH(Bins, Up[I], Rounds + 7 * (I == 3));
  CHECK_EACH(Bins, Down[I], -(1L << 33) * Rounds);
}

CASE(SectionsLeaveTheirNeighbours) {
  int Whole[Bins + 4] = {0}, Behind[Bins + 4] = {0}, *Pointer = Behind;
#pragma omp target teams distribute parallel for reduction(+ : Whole[2 : Bins]) map(Whole)
  for (int I = 0; I < Trips; ++I)
    Whole[2 + I % Bins] += 2;
#pragma omp target teams distribute parallel for reduction(+ : Pointer[2 : Bins])                  \
    map(Pointer[ : Bins + 4])
  for (int I = 0; I < Trips; ++I)
    Pointer[2 + I % Bins] += 3;
  CHECK_EACH(Bins + 4, Whole[I], I >= 2 && I < Bins + 2 ? 2 * Rounds : 0);
  CHECK_EACH(Bins + 4, Behind[I], I >= 2 && I < Bins + 2 ? 3 * Rounds : 0);
}

CASE(EveryWayToShareTheLoop) {
  int Counts[Bins] = {0}, Threads = (int)atRunTime(33);
#pragma omp target teams distribute reduction(+ : Counts)
  for (int I = 0; I < Trips; ++I)
    ++Counts[I % Bins];
#pragma omp target map(Counts)
#pragma omp teams loop reduction(+ : Counts)
  for (int I = 0; I < Trips; ++I)
    ++Counts[I % Bins];
#pragma omp target parallel for reduction(+ : Counts) schedule(dynamic, 9) num_threads(Threads)
  for (int I = 0; I < Trips; ++I)
    ++Counts[I % Bins];
#pragma omp target teams distribute parallel for reduction(+ : Counts) dist_schedule(static, 1000) \
    num_teams(3)
  for (int I = 0; I < Trips; ++I)
    ++Counts[I % Bins];
  CHECK_EACH(Bins, Counts[I], 4 * Rounds);
}

CASE(ABodyThatReadsItsCopySeesOnlyItsOwn) {
  int Firsts[Bins] = {0}, Threads = 0;
#pragma omp target parallel num_threads(8) reduction(+ : Firsts) map(Threads)
  {
    add(&Threads, 1);
#pragma omp for schedule(static)
    for (int I = 0; I < Trips; ++I)
      if (!Firsts[I % Bins])
        ++Firsts[I % Bins];
  }
  CHECK_EACH(Bins, Firsts[I], Threads);
}

CASE(OtherOperatorsAndTypes) {
  int Most[Bins] = {0}, Count = 0, Beside[Bins] = {0};
  double Weight[Bins] = {0};
#pragma omp target teams distribute parallel for reduction(max : Most) reduction(+ : Weight)
  for (int I = 0; I < Trips; ++I) {
    Most[I % Bins] = I > Most[I % Bins] ? I : Most[I % Bins];
    Weight[I % Bins] += 0.5;
  }
#pragma omp target teams distribute parallel for reduction(+ : Beside, Count)
  for (int I = 0; I < Trips; ++I)
    ++Beside[I % Bins], ++Count;
  CHECK_EACH(Bins, Most[I], Trips - Bins + I);
  CHECK_EACH(Bins, Weight[I], Rounds * 0.5);
  CHECK_EACH(Bins, Beside[I], Rounds);
  CHECK_EQ(Count, Trips);
}

CASE(ABodyMayChooseBetweenTwoArrays) {
  int Even[Bins] = {0}, Odd[Bins] = {0};
#pragma omp target teams distribute parallel for reduction(+ : Even, Odd)
  for (int I = 0; I < Trips; ++I) {
    int *Chosen = I % 2 ? Odd : Even;
    ++Chosen[I % Bins];
  }
  CHECK_EACH(Bins, Even[I], I % 2 ? 0 : Rounds);
  CHECK_EACH(Bins, Odd[I], I % 2 ? Rounds : 0);
}

CASE(ACopyMayBeClearedAgain) {
  int Counts[Bins] = {0}, Length = (int)atRunTime(Trips);
#pragma omp target parallel num_threads(8) reduction(+ : Counts)
  {
#pragma omp for
    for (int I = 0; I < Length; ++I)
      ++Counts[I % Bins];
    Counts[0] = 0;
  }
  CHECK_EACH(Bins, Counts[I], I ? Rounds : 0);
}

CASE(EveryWayToWriteAnAddition) {
  float Light[Bins] = {[1] = 0.5F};
  double Heavy[Bins] = {0}, Total = 1;
  int Narrow[Bins] = {0};
  const double Two = atRunTime(2);
  for (int Again = 0; Again < 2; ++Again)
#pragma omp target teams distribute parallel for reduction(+ : Light, Heavy, Total, Narrow)
    for (int I = 0; I < Trips; ++I) {
      const int At = I % Bins;
      Light[At] += Two;
      Light[At] -= 0.25F;
      Heavy[At] += Two * At;
      Heavy[At] = Two + Heavy[At] - 3;
      Heavy[At] -= Two * Two;
      Narrow[At] += (1L << 40) + At;
      Total += Two;
    }
  CHECK_EACH(Bins, Light[I], 2 * 1.75 * Rounds + 0.5 * (I == 1));
  CHECK_EACH(Bins, Heavy[I], 2 * (2.0 * I - 5) * Rounds);
  CHECK_EACH(Bins, Narrow[I], 2 * I * Rounds);
  CHECK_EQ(Total, 1 + 4.0 * Trips);
}

CASE(NumbersOfEveryMagnitude) {
  double Sums[Bins] = {0};
  float Odd[Bins] = {0};
#pragma omp target teams distribute parallel for reduction(+ : Sums, Odd)
  for (int I = 0; I < Trips; ++I) {
    const int At = I % Bins;
    Sums[At] += ldexp(At % 2 ? -0x1.00001p0 : 0x1.fffffp0, 51 * At - 1040);
    Odd[At] += I > 2 * Bins || At > 3   ? 1
               : At == 0                ? NAN
               : I % 41 == 1 || At == 2 ? INFINITY
                                        : -INFINITY;
  }
  CHECK_EACH(Bins, Sums[I] == Rounds * ldexp(I % 2 ? -0x1.00001p0 : 0x1.fffffp0, 51 * I - 1040), 1);
  CHECK(isnan(Odd[0]) && isnan(Odd[1]) && Odd[2] == INFINITY && Odd[3] == -INFINITY);
  CHECK_EQ(Odd[4], Rounds);
}

#ifdef TEST_GPU
CASE(FloatingSumsAreTheSameOnAnyGrid) {
  static double Sums[3][Bins];
  for (int Run = 0; Run < 3; ++Run) {
    double *Mine = Sums[Run];
#pragma omp target teams distribute parallel for reduction(+ : Mine[0 : Bins])                     \
    num_teams(1 + 3 * Run) schedule(dynamic, 7)
    for (int I = 0; I < Trips; ++I)
      Mine[I % Bins] += (I % 3 - 1) * 1e9 + 1.0 / (I + 1);
  }
  CHECK_EACH(Bins, Sums[1][I] == Sums[0][I] && Sums[2][I] == Sums[0][I] && Sums[0][I] != 0, 1);
}
#endif

CASE(LengthsAtRunTimeAndBeyondSharedMemory) {
  for (int Length = (int)atRunTime(3); Length < 30000; Length *= 19) {
    double *Weight = calloc(Length + 2, sizeof *Weight);
    int *Count = calloc(Length, sizeof *Count), Total = 0;
#pragma omp target teams distribute parallel for reduction(                                        \
        + : Weight[1 : Length], Count[ : Length], Total) map(Weight[ : Length + 2])
    for (int I = 0; I < 5 * Length; ++I)
      Weight[1 + I % Length] += I % Length, ++Count[I / 5], ++Total;
    CHECK_EACH(Length + 2, Weight[I], I && I <= Length ? 5 * (I - 1) : 0);
    CHECK_EACH(Length, Count[I], 5);
    CHECK_EQ(Total, 5 * Length);
    free(Weight), free(Count);
  }
}

#define SUM_INTO(Type, Length)                                                                     \
  {                                                                                                \
    static Type Large[Length];                                                                     \
    OMP(target teams distribute parallel for reduction(+ : Large))                                 \
    for (int I = 0; I < 3 * (Length); ++I)                                                         \
      Large[I % (Length)] += I / (Length) + I % (Length);                                          \
    CHECK_EACH(Length, Large[I], 3 + 3 * I);                                                       \
  }

CASE(ConstantLengthsBeyondSharedMemory){SUM_INTO(float, 2000) SUM_INTO(double, 3000)
                                            SUM_INTO(long, 9000) SUM_INTO(double, 90000)}

CASE(TeamsWithCodeOfTheirOwn) {
  enum { Rows = 8, Width = Bins / Rows };
  double Cells[Bins] = {0}, *Pointer = Cells;
  int Rounded[Rows] = {0};
#pragma omp target teams distribute reduction(+ : Cells)
  for (int Row = 0; Row < 5 * Rows; ++Row) {
    Cells[Row] += 100;
#pragma omp parallel for reduction(+ : Cells)
    for (int I = 0; I < 3 * Bins; ++I)
      Cells[I % Bins] += 0.5;
  }
#pragma omp target teams distribute reduction(+ : Pointer[ : Bins])
  for (int Row = 0; Row < Rows; ++Row) {
    for (int I = 0; I < Bins; ++I)
      Pointer[I] += 2;
#pragma omp parallel for reduction(+ : Pointer[Row * Width : Width])
    for (int I = 0; I < 7 * Width; ++I)
      Pointer[Row * Width + I % Width] += Row;
  }
#pragma omp target teams distribute map(Rounded)
  for (int Row = 0; Row < Rows; ++Row) {
    int Own[Bins] = {[1] = 1};
#pragma omp parallel for reduction(+ : Own)
    for (int I = 0; I < Row * Bins; ++I)
      ++Own[I % Bins];
    Rounded[Row] = Own[1];
  }
  CHECK_EACH(Bins, Cells[I], 100 + 5 * Rows * 1.5 + 2 * Rows + 7 * (I / Width));
  CHECK_EACH(Rows, Rounded[I], I + 1);
}
