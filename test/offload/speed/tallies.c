// A block sums its atomic additions first only where nothing could tell.
// RUN: %t
#include "check.h"

enum { Bins = 37, Rounds = 541, Trips = Bins * Rounds };

static void count(int *Counts, long *Total, int Length) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < Trips; ++I) {
#pragma omp atomic
    Counts[I % Length] += 3;
#pragma omp atomic
    *Total -= 1L << 33;
  }
}

CASE(SmallArraysLargeOnesAndSections) {
  static int Counts[Trips] = {5};
  long Total = 1;
#pragma omp target data map(Counts[ : Bins], Total)
  count(Counts, &Total, Bins);
#pragma omp target data map(Counts[3 : Bins + 9], Total)
  count(Counts + 3, &Total, Bins);
#pragma omp target data map(Counts, Total)
  count(Counts, &Total, Trips);
  CHECK_EACH(Trips, Counts[I], 5 * !I + 3 + 3 * Rounds * ((I < Bins) + (I >= 3 && I < Bins + 3)));
  CHECK_EQ(Total, 1 - 3 * Trips * (1L << 33));
}

CASE(NewDataComesBack) {
  unsigned Counts[Bins] = {[1] = ~0U}, Odd = 0;
  for (int Teams = 1; Teams < 500; Teams *= 20)
#pragma omp target teams distribute parallel for map(Odd) num_teams(Teams)
    for (int I = 0; I < Trips; ++I) {
#pragma omp atomic
      ++Counts[I % Bins];
#pragma omp atomic
      Odd += I % 2;
    }
  CHECK_EACH(Bins, Counts[I], 3 * Rounds - (I == 1));
  CHECK_EQ(Odd, 3 * (Trips / 2));
}

static void countThenLook(int *Counts, const int *View, int *Seen) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < Bins; ++I) {
#pragma omp atomic
    Counts[I] += 7;
    Seen[I] = View[I];
  }
}

CASE(AnotherPointerMayLeadToTheCounts) {
  int Counts[Bins] = {0}, Other[Bins] = {0}, Seen[2][Bins];
#pragma omp target data map(Counts, Other, Seen)
  {
    countThenLook(Counts, Other, Seen[0]);
    countThenLook(Counts, Counts, Seen[1]);
  }
  CHECK_EACH(Bins, Seen[0][I], 0);
  CHECK_EACH(Bins, Seen[1][I], 14);
}
