// Array reductions with computed indices. On a GPU, integer sums share one copy in each block; the
// other cases come close to that form and must not be taken for it.
// RUN: %t
#include "check.h"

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
