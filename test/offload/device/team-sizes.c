// num_teams, thread_limit and num_threads are honoured, as constants and as run-time values.
// RUN: %t
#include "check.h"

static const int Sizes[] = {1, 5, 32, 33, 100, 1000};
enum { Trips = 2500 };

/// What the threads of a kernel saw.
typedef struct {
  int Teams, Threads, Entries, NumberSum;
} Seen;

static void look(Seen *S) {
  __atomic_fetch_max(&S->Teams, omp_get_num_teams(), __ATOMIC_RELAXED);
  __atomic_fetch_max(&S->Threads, omp_get_num_threads(), __ATOMIC_RELAXED);
  add(&S->Entries, 1);
  add(&S->NumberSum, omp_get_thread_num());
}

/// libomp bounds the CPU device's league, and registers bound a GPU's largest teams.
static int fewestThreads(int Asked) { return !OnGpu ? 1 : Asked < 256 ? Asked : 256; }
static int fewestTeams(int Asked) { return OnGpu || Asked < 64 ? Asked : 1; }

static void checkRegion(Seen S, int Teams, int Threads) {
  CONTEXT("%d teams of %d", Teams, Threads);
  CHECK_IN(S.Teams, fewestTeams(Teams), Teams);
  CHECK_IN(S.Threads, fewestThreads(Threads), Threads);
  CHECK_EQ(S.Entries, S.Teams * S.Threads);
  CHECK_EQ(S.NumberSum, S.Teams * S.Threads * (S.Threads - 1) / 2);
}

static void checkLoop(Seen S, int Teams, int Threads) {
  CONTEXT("%d teams of %d", Teams, Threads);
  CHECK_IN(S.Teams, fewestTeams(Teams), Teams);
  CHECK_IN(S.Threads, fewestThreads(Threads), Threads);
  CHECK_EQ(S.Entries, Trips);
}

#define TARGET_PARALLEL(N)                                                                         \
  {                                                                                                \
    Seen S = {0};                                                                                  \
    OMP(target parallel num_threads(N) map(S))                                                     \
    look(&S);                                                                                      \
    checkRegion(S, 1, N);                                                                          \
  }

#define GENERIC(N)                                                                                 \
  {                                                                                                \
    Seen S = {0};                                                                                  \
    OMP(target teams num_teams(3) thread_limit(N) map(S)) {                                        \
      add(&S.Entries, 0);                                                                          \
      OMP(parallel num_threads(N))                                                                 \
      look(&S);                                                                                    \
    }                                                                                              \
    checkRegion(S, 3, N);                                                                          \
  }

#define COMBINED(N)                                                                                \
  {                                                                                                \
    Seen S = {0};                                                                                  \
    OMP(target teams distribute parallel for num_teams(N) thread_limit(N) map(S))                  \
    for (int I = 0; I < Trips; ++I)                                                                \
      look(&S);                                                                                    \
    checkLoop(S, N, N);                                                                            \
  }

#define CONSTANT_AND_RUN_TIME(Name, Form)                                                          \
  CASE(Name##Constant){Form(1) Form(5) Form(32) Form(33) Form(100) Form(1000)};                    \
  CASE(Name##AtRunTime) {                                                                          \
    for (int Index = 0; Index < COUNT(Sizes); ++Index) {                                           \
      const int N = atRunTime(Sizes[Index]);                                                       \
      Form(N)                                                                                      \
    }                                                                                              \
  }

CONSTANT_AND_RUN_TIME(TargetParallel, TARGET_PARALLEL)
CONSTANT_AND_RUN_TIME(Generic, GENERIC)
CONSTANT_AND_RUN_TIME(Combined, COMBINED)

CASE(NumThreadsOnCombinedLoop) {
  for (int Index = 0; Index < COUNT(Sizes); ++Index) {
    const int N = atRunTime(Sizes[Index]);
    Seen S = {0};
#pragma omp target teams distribute parallel for num_teams(2) num_threads(N) map(S)
    for (int I = 0; I < Trips; ++I)
      look(&S);
    checkLoop(S, 2, N);
  }
}

CASE(ThreadLimitBoundsNumThreads) {
  Seen S = {0}, Loop = {0};
#pragma omp target teams num_teams(2) thread_limit(5) map(S)
#pragma omp parallel num_threads(100)
  look(&S);
  checkRegion(S, 2, 5);
#pragma omp target teams distribute parallel for num_teams(2) thread_limit(100) num_threads(33)    \
    map(Loop)
  for (int I = 0; I < Trips; ++I)
    look(&Loop);
  checkLoop(Loop, 2, 33);
}

CASE(NumThreadsComputedOnTheDevice) {
  Seen S = {0};
  int Wanted[1] = {1};
#pragma omp target data map(to : Wanted)
  {
#pragma omp target
    Wanted[0] = 7;
#pragma omp target teams num_teams(1) thread_limit(64) map(S)
    {
      const int N = Wanted[0];
#pragma omp parallel num_threads(N)
      look(&S);
    }
  }
  checkRegion(S, 1, 7);
}

CASE(TeamSizeChangesBetweenRegions) {
  static const int Order[] = {33, 1, 100, 5, 64, 32, 2, 97};
  Seen S[COUNT(Order)] = {0};
#pragma omp target teams num_teams(1) thread_limit(100) map(S) map(to : Order)
  for (int Index = 0; Index < COUNT(Order); ++Index) {
#pragma omp parallel num_threads(Order[Index])
    {
#pragma omp barrier
      look(&S[Index]);
#pragma omp barrier
    }
  }
  for (int Index = 0; Index < COUNT(Order); ++Index)
    checkRegion(S[Index], 1, Order[Index]);
}

CASE(MoreTeamsThanIterations) {
  Seen S = {0};
#pragma omp target teams distribute parallel for num_teams(33) map(S)
  for (int I = 0; I < 2; ++I)
    look(&S);
  CHECK_EQ(S.Teams, 33);
  CHECK_EQ(S.Entries, 2);
}

CASE(EveryTeamHasItsOwnNumber) {
  enum { Many = OnGpu ? 70000 : 40 };
  static int Hits[Many];
#pragma omp target teams num_teams(Many) map(Hits)
  add(&Hits[omp_get_team_num()], 1);
  CHECK_EACH(Many, Hits[I], 1);
}

CASE(RequestsBeyondTheHardware) {
  Seen S = {0};
  const int Huge = atRunTime(5000);
#pragma omp target teams distribute parallel for num_teams(2) thread_limit(Huge) map(S)
  for (int I = 0; I < Trips; ++I)
    look(&S);
  checkLoop(S, 2, Huge);
}

CASE(ThreadLimitOnTarget) {
  Seen S = {0};
#pragma omp target thread_limit(5) map(S)
#pragma omp parallel
  look(&S);
  checkRegion(S, 1, 5);
}
