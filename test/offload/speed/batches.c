// Long loops, whose threads may run several iterations in a batch.
// RUN: %t
#include "check.h"

enum { Most = 16500 };

static void accumulate(int *To, const int *From, int N) {
#pragma omp target teams distribute parallel for thread_limit(2)
  for (int I = 0; I < N; ++I)
    To[I] += From[I] + I;
}

CASE(EachIterationRunsOnce) {
  static int From[Most], To[Most];
  for (int N = 16384; N < Most; N += 41) {
    for (int I = 0; I < Most; ++I)
      From[I] = 3 * I, To[I] = 1;
#pragma omp target data map(From, To)
    accumulate(To, From, N), accumulate(To, To, N);
    CHECK_EACH(Most, To[I], I < N ? 9 * I + 2 : 1);
  }
}

static void passOn(int *To, const int *From, int N) {
#pragma omp target teams distribute parallel for num_teams(1) thread_limit(1)
  for (int I = 0; I < N; ++I)
    To[I] = From[I] + 1;
}

CASE(TheOnlyThreadSeesItsEarlierIterations) {
  int Chain[20] = {0};
#pragma omp target data map(Chain)
  passOn(Chain + 1, Chain, 19);
  CHECK_EACH(20, Chain[I], I);
}
