// Loops whose iterations Clang miscounts, or that only look as if they could be merged.
// BUILD: %cc %s -o %t && %cc -ftrapv %s -o %t.trapv
// RUN: %t && %t.trapv
#include "check.h"

#include <stdint.h>

enum { Side = 12, Room = Side * Side };

/// The nest must visit each pair that it visits on the host once.
#define NEST(Outer, Inner, ...)                                                                    \
  do {                                                                                             \
    int Got[Room] = {0}, Wanted[Room] = {0};                                                       \
    OMP(__VA_ARGS__ collapse(2) map(Got))                                                          \
    for Outer for Inner add(&Got[J * Side + K], 1);                                                \
    for Outer for Inner ++Wanted[J * Side + K];                                                    \
    CHECK_EACH(Room, Got[I], Wanted[I]);                                                           \
  } while (0)

// clang-format off
CASE(Triangles) {
  for (int N = 0; N < Side; N += 1 + N) {
    CONTEXT("%d rows", N);
    NEST((int J = 0; J < N; ++J), (int K = 0; K < J; ++K), target teams distribute parallel for);
    NEST((int J = 0; J < N; ++J), (int K = 2 * J + 1; K < N; K += 3), target teams distribute);
    NEST((unsigned J = N; J > 0; --J), (unsigned K = 0; K < J; ++K), target parallel for);
    NEST((int J = 0; J < N; ++J), (int K = N; K < J; ++K), target teams loop);
  }
}

CASE(NarrowCountersWithWideBounds) {
  const int64_t End = atRunTime(Side);
  NEST((uint32_t J = 1; J < End; J += 3), (uint8_t K = 0; K <= End / 2; K += 2), target parallel for);
  NEST((uint32_t J = 1; J < 12L; J += 3), (int K = 0; K < 2; ++K), target teams distribute);
}
// clang-format on

CASE(LastIterationOfATriangle) {
  int Last = -1, N = atRunTime(6);
#pragma omp target parallel for collapse(2) lastprivate(Last) map(Last)
  for (int J = 0; J < N; ++J)
    for (int K = J + 2; K < N; ++K)
      Last = 10 * J + K;
  CHECK_EQ(Last, 35);
}

CASE(Taskloops) {
  for (unsigned N = 0; N < 9; N += 8) {
    int Visits = 0;
#pragma omp target map(Visits)
    {
#pragma omp taskloop grainsize(4) shared(Visits)
      for (unsigned J = 0; J < N; ++J)
        add(&Visits, 1);
#pragma omp parallel masked taskloop shared(Visits)
      for (unsigned J = 0; J < N; ++J)
        add(&Visits, 100);
    }
    CHECK_EQ(Visits, 101 * N);
  }
}

CASE(TeamsThatDifferInTheirThreads) {
  enum { N = 700 };
  int Visits[N] = {0};
#pragma omp target teams num_teams(3) thread_limit(64) map(Visits)
#pragma omp distribute parallel for num_threads(1 + 31 * omp_get_team_num())
  for (int J = 0; J < N; ++J)
    add(&Visits[J], 1);
#pragma omp target teams num_teams(3) map(Visits)
#pragma omp distribute parallel for if (parallel : omp_get_team_num() == 1)
  for (int J = 0; J < N; ++J)
    add(&Visits[J], 10);
  CHECK_EACH(N, Visits[I], 11);
}

CASE(ChunksOfOneInATeamOfOne) {
  int Sum = 0;
#pragma omp target teams distribute parallel for schedule(static, 1) num_teams(3) num_threads(1)   \
    reduction(+ : Sum)
  for (int J = 0; J < 100; ++J)
    Sum += J;
  CHECK_EQ(Sum, 4950);
}

CASE(SerialRegionsKnowTheirTeam) {
  int Teams[4] = {0};
#pragma omp target teams distribute parallel for if (parallel : 0) num_teams(4) map(Teams)
  for (int J = 0; J < 4; ++J)
#pragma omp parallel num_threads(1)
    add(&Teams[omp_get_team_num()], omp_get_num_teams());
  CHECK_EACH(4, Teams[I], 4);
}

#ifndef TEST_SPIRV // Its threads do not make progress while another spins.
CASE(DynamicLoopsDoNotWaitOnEntry) {
  int Done = 0;
#pragma omp target parallel num_threads(64) map(Done)
  {
    // The last thread comes only when the others have run both loops.
    for (int Seen = 0; omp_get_thread_num() == 63 && Seen < 20;) {
#pragma omp atomic read
      Seen = Done;
    }
    for (int Round = 0; Round < 2; ++Round) {
#pragma omp for schedule(dynamic) nowait
      for (int J = 0; J < 10; ++J)
        add(&Done, 1);
    }
  }
  CHECK_EQ(Done, 20);
}
#endif
