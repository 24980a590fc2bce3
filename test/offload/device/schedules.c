// Every schedule gives each iteration to exactly one thread, and to the thread that OpenMP names.
// RUN: %t
#include "check.h"

enum { Most = 3001 };
static const int TripCounts[] = {0, 1, 2, 33, 129, Most};

/// Runs a loop of each trip count. The element after the last iteration's must stay untouched.
#define COVERS(Name, ...)                                                                          \
  CASE(Name) {                                                                                     \
    for (int Index = 0; Index < COUNT(TripCounts); ++Index) {                                      \
      const int N = TripCounts[Index], Chunk = atRunTime(7);                                       \
      int Hits[Most + 1] = {0}, Last = -1;                                                         \
      CONTEXT("%d trips", N);                                                                      \
      OMP(target __VA_ARGS__ lastprivate(Last) map(Hits, Last))                                    \
      for (int I = 0; I < N; ++I)                                                                  \
        add(&Hits[I], 1), Last = I;                                                                \
      CHECK_EACH(Most + 1, Hits[I], I < N);                                                        \
      if (N > 0)                                                                                   \
        CHECK_EQ(Last, N - 1);                                                                     \
    }                                                                                              \
  }

COVERS(For, parallel for num_threads(37))
COVERS(ForStatic, parallel for num_threads(37) schedule(static))
COVERS(ForStaticChunk, parallel for schedule(static, Chunk))
COVERS(ForDynamic, parallel for num_threads(37) schedule(dynamic))
COVERS(ForMonotonicChunk, parallel for schedule(monotonic : dynamic, Chunk))
COVERS(ForGuided, parallel for num_threads(37) schedule(guided, Chunk))
COVERS(ForRuntime, parallel for schedule(runtime))
COVERS(ForAuto, parallel for schedule(auto))
COVERS(ForSimd, parallel for simd schedule(static, 8))
COVERS(ForSimdChunk, parallel for simd num_threads(3) schedule(simd : static, 8))
COVERS(Simd, simd)
COVERS(Distribute, teams distribute)
COVERS(DistributeChunk, teams distribute num_teams(5) dist_schedule(static, Chunk))
COVERS(DistributeSimd, teams distribute simd num_teams(5) dist_schedule(static))
COVERS(Combined, teams distribute parallel for)
COVERS(CombinedSmallGrid, teams distribute parallel for num_teams(3) thread_limit(5))
COVERS(CombinedSimd, teams distribute parallel for simd)
COVERS(CombinedStatic, teams distribute parallel for num_teams(3) schedule(static))
COVERS(CombinedStaticOne, teams distribute parallel for schedule(static, 1))
COVERS(CombinedStaticChunk, teams distribute parallel for schedule(static, Chunk))
COVERS(CombinedDynamic, teams distribute parallel for num_teams(3) schedule(monotonic : dynamic, Chunk))
COVERS(CombinedGuided, teams distribute parallel for schedule(guided))
COVERS(CombinedDistStatic, teams distribute parallel for num_teams(5) dist_schedule(static))
COVERS(CombinedDistChunk, teams distribute parallel for dist_schedule(static, Chunk))
COVERS(CombinedBothChunks,
       teams distribute parallel for num_teams(3) dist_schedule(static, 500) schedule(static, 3))

CASE(ChunksGoRoundRobin) {
  int Team[Most], Thread[Most], Threads = 0;
#pragma omp target teams distribute parallel for num_teams(3) thread_limit(5)                      \
    dist_schedule(static, 50) schedule(static, 2) map(from : Team, Thread, Threads)
  for (int I = 0; I < Most; ++I) {
    Team[I] = omp_get_team_num(), Thread[I] = omp_get_thread_num();
    if (I == 0)
      Threads = omp_get_num_threads();
  }
  CHECK_EACH(Most, Team[I], I / 50 % 3);
  CHECK_EACH(Most, Thread[I], I % 50 / 2 % Threads);
}

CASE(DistChunkAloneNamesTheTeam) {
  int Team[Most];
#pragma omp target teams distribute parallel for num_teams(3) dist_schedule(static, 50)            \
    map(from : Team)
  for (int I = 0; I < Most; ++I)
    Team[I] = omp_get_team_num();
  CHECK_EACH(Most, Team[I], I / 50 % 3);
}

CASE(StaticGivesEachThreadOneBlock) {
  int Thread[Most];
#pragma omp target parallel for num_threads(37) schedule(static) map(from : Thread)
  for (int I = 0; I < Most; ++I)
    Thread[I] = omp_get_thread_num();
  CHECK_EACH(Most - 1, Thread[I] <= Thread[I + 1], 1);
  CHECK_EQ(Thread[Most - 1], 36);
}

CASE(DynamicLoopsWithoutBarriersBetween) {
  enum { Loops = 20, N = 100 };
  int Hits[Loops * N] = {0};
#pragma omp target parallel num_threads(70) map(Hits)
  for (int Loop = 0; Loop < Loops; ++Loop) {
#pragma omp for schedule(dynamic, 2) nowait
    for (int I = 0; I < N - Loop; ++I)
      add(&Hits[Loop * N + I], 1);
  }
  CHECK_EACH(Loops * N, Hits[I], I % N < N - I / N);
}

#define ORDERED(Name, ...)                                                                         \
  CASE(Name) {                                                                                     \
    int Order[200] = {0}, Next = 0;                                                                \
    OMP(target parallel for ordered num_threads(37) __VA_ARGS__ map(Order, Next))                  \
    for (int I = 0; I < 300; ++I) {                                                                \
      if (I % 3 != 2) {                                                                            \
        OMP(ordered)                                                                               \
        Order[Next++] = I;                                                                         \
      }                                                                                            \
    }                                                                                              \
    CHECK_EACH(200, Order[I], I / 2 * 3 + I % 2);                                                  \
  }

ORDERED(Ordered)
ORDERED(OrderedStaticChunk, schedule(static, 4))
ORDERED(OrderedDynamic, schedule(dynamic, 3))

CASE(Sections) {
  for (int Threads = 1; Threads < 40; Threads *= 2) {
    int Hits[3] = {0}, Last = 0;
    CONTEXT("%d threads", Threads);
#pragma omp target map(Hits, Last)
#pragma omp parallel sections num_threads(Threads) lastprivate(Last)
    {
      add(&Hits[0], 1), Last = 1;
#pragma omp section
      add(&Hits[1], 1), Last = 2;
#pragma omp section
      add(&Hits[2], 1), Last = 3;
    }
    CHECK_EACH(3, Hits[I], 1);
    CHECK_EQ(Last, 3);
  }
}

CASE(Linear) {
  int Out[500], Position = 4;
#pragma omp target map(from : Out) map(Position)
#pragma omp parallel for linear(Position : 3)
  for (int I = 0; I < 500; ++I)
    Out[I] = Position, Position += 3;
  CHECK_EACH(500, Out[I], 4 + 3 * I);
  CHECK_EQ(Position, 1504);
}
