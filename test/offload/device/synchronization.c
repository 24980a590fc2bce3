// barrier, critical, single, masked, atomic and locks, in SPMD and generic kernels.
// RUN: %t
#include "check.h"

static const int TeamSizes[] = {1, 5, 32, 33, 100};

typedef struct {
  int Values[100], Counter, Other, Wrong, Threads;
} State;

/// Runs Function in every thread of teams of each size, then the checks that follow.
#define IN_BOTH_MODES(Name, Function, ...)                                                         \
  CASE(Name##InSpmdKernel) {                                                                       \
    for (int Index = 0; Index < COUNT(TeamSizes); ++Index) {                                       \
      const int N = TeamSizes[Index];                                                              \
      State S = {0};                                                                               \
      CONTEXT("%d threads", N);                                                                    \
      OMP(target parallel num_threads(N) map(S))                                                   \
      S.Threads = omp_get_num_threads(), Function(&S);                                             \
      CHECK_EQ(S.Wrong, 0), __VA_ARGS__;                                                           \
    }                                                                                              \
  }                                                                                                \
  CASE(Name##InGenericKernel) {                                                                    \
    for (int Index = 0; Index < COUNT(TeamSizes); ++Index) {                                       \
      const int N = TeamSizes[Index];                                                              \
      State S = {0};                                                                               \
      CONTEXT("%d threads", N);                                                                    \
      OMP(target teams num_teams(1) thread_limit(128) map(S)) {                                    \
        add(&S.Wrong, omp_in_parallel());                                                          \
        OMP(parallel num_threads(N))                                                               \
        S.Threads = omp_get_num_threads(), Function(&S);                                           \
      }                                                                                            \
      CHECK_EQ(S.Wrong, 0), __VA_ARGS__;                                                           \
    }                                                                                              \
  }

static void passRound(State *S) {
  const int Me = omp_get_thread_num(), Count = omp_get_num_threads();
  S->Values[Me] = Me;
  for (int Round = 1; Round <= 10; ++Round) {
#pragma omp barrier
    const int Received = S->Values[(Me + 1) % Count];
#pragma omp barrier
    S->Values[Me] = Received;
    add(&S->Wrong, Received != (Me + Round) % Count);
  }
}
IN_BOTH_MODES(Barrier, passRound, CHECK_EQ(S.Values[0], 10 % S.Threads))

static void enterCriticals(State *S) {
  for (int Round = 0; Round < 3; ++Round) {
#pragma omp critical
    {
      ++S->Counter;
#pragma omp critical(inner)
      ++S->Other;
    }
    if (omp_get_thread_num() % 3 == Round) {
#pragma omp critical(inner)
      ++S->Other;
    }
  }
}
IN_BOTH_MODES(Critical, enterCriticals, CHECK_EQ(S.Counter, 3 * S.Threads),
              CHECK_EQ(S.Other, 4 * S.Threads))

static void enterSingles(State *S) {
  for (int Round = 1; Round <= 5; ++Round) {
#pragma omp single nowait
    add(&S->Other, 1);
#pragma omp single
    ++S->Counter;
    add(&S->Wrong, S->Counter != Round);
#pragma omp barrier
  }
}
IN_BOTH_MODES(Single, enterSingles, CHECK_EQ(S.Counter, 5), CHECK_EQ(S.Other, 5))

static void enterMasked(State *S) {
#pragma omp master
  add(&S->Counter, 1 + omp_get_thread_num());
#pragma omp masked
  add(&S->Counter, 1 + omp_get_thread_num());
#pragma omp masked filter(4)
  add(&S->Other, omp_get_thread_num());
}
IN_BOTH_MODES(Masked, enterMasked, CHECK_EQ(S.Counter, 2), CHECK_EQ(S.Other, S.Threads > 4 ? 4 : 0))

CASE(CriticalInEveryTeam) {
  int Counters[20] = {0};
#pragma omp target teams distribute parallel for num_teams(20) map(Counters)
  for (int I = 0; I < 3000; ++I) {
#pragma omp critical
    ++Counters[omp_get_team_num()];
  }
  int Total = 0;
  for (int Team = 0; Team < 20; ++Team)
    Total += Counters[Team];
  CHECK_EQ(Total, 3000);
}

CASE(Atomics) {
  enum { N = 2000 };
  int Tickets[N] = {0}, Next = 0, High = 0;
  double Sum = 0;
  float Down = 0;
  unsigned long Bits = 0;
  short Small = 0;
#pragma omp target teams distribute parallel for map(Tickets, Next, High, Sum, Down, Bits, Small)
  for (int I = 0; I < N; ++I) {
    int Ticket;
#pragma omp atomic capture
    Ticket = Next++;
#pragma omp atomic write
    Tickets[Ticket] = 1;
#pragma omp atomic
    Sum += 0.5;
#pragma omp atomic
    Down -= 1;
#pragma omp atomic
    Bits |= 1UL << I % 64;
#pragma omp atomic
    Small += 2;
#pragma omp atomic compare
    High = High < I ? I : High;
  }
  CHECK_EACH(N, Tickets[I], 1);
  CHECK_EQ(Sum, N / 2);
  CHECK_EQ(Down, -N);
  CHECK_EQ(Bits, ~0UL);
  CHECK_EQ(Small, 2 * N);
  CHECK_EQ(High, N - 1);
}

CASE(FlushPublishesData) {
  int Data = 0, Ready = 0, Received = 0;
#pragma omp target parallel num_threads(64) map(Data, Ready, Received)
  if (omp_get_thread_num() == 40) {
    Data = 42;
#pragma omp flush
#pragma omp atomic write
    Ready = 1;
  } else if (omp_get_thread_num() == 0) {
    for (int Seen = 0; !Seen;) {
#pragma omp atomic read
      Seen = Ready;
    }
#pragma omp flush
    Received = Data;
  }
  CHECK_EQ(Received, 42);
}

CASE(Locks) {
  int Counter = 0, TookFreeLock = 0;
#pragma omp target map(Counter, TookFreeLock)
  {
    omp_lock_t Lock;
    omp_init_lock(&Lock);
#pragma omp parallel for num_threads(40)
    for (int I = 0; I < 100; ++I) {
      omp_set_lock(&Lock);
      ++Counter;
      omp_unset_lock(&Lock);
    }
    TookFreeLock = omp_test_lock(&Lock);
    omp_unset_lock(&Lock);
    omp_destroy_lock(&Lock);
  }
  CHECK_EQ(Counter, 100);
  CHECK(TookFreeLock);
}

CASE(CopyPrivateReachesEveryThread) {
  int Wrong = 0, Counter = 0;
#pragma omp target parallel num_threads(37) map(Wrong, Counter)
  for (int Round = 1; Round <= 3; ++Round) {
    double Copied[3] = {0};
    char Mark = 0;
#pragma omp single copyprivate(Copied, Mark)
    Copied[2] = ++Counter, Mark = 'x';
    add(&Wrong, Copied[2] != Round || Mark != 'x');
  }
  CHECK_EQ(Wrong, 0);
  CHECK_EQ(Counter, 3);
}

CASE(DoacrossOrdersAWavefront) {
  long Paths[20][20] = {{1}};
#pragma omp target parallel for ordered(2) num_threads(7) map(Paths)
  for (int Row = 0; Row < 20; ++Row)
    for (int Column = 0; Column < 20; ++Column) {
#pragma omp ordered depend(sink : Row - 1, Column) depend(sink : Row, Column - 1)
      Paths[Row][Column] +=
          (Row ? Paths[Row - 1][Column] : 0) + (Column ? Paths[Row][Column - 1] : 0);
#pragma omp ordered depend(source)
    }
  CHECK_EQ(Paths[19][19], 35345263800); // 38 choose 19
}

CASE(NestableLocksCountTheirDepth) {
  int Total = 0, Threads = 0;
#pragma omp target map(Total, Threads)
  {
    omp_nest_lock_t Lock;
    omp_init_nest_lock(&Lock);
#pragma omp parallel num_threads(40)
    {
      omp_set_nest_lock(&Lock);
      Total += omp_test_nest_lock(&Lock);
      omp_unset_nest_lock(&Lock);
      ++Threads;
      omp_unset_nest_lock(&Lock);
    }
    omp_destroy_nest_lock(&Lock);
  }
  CHECK_EQ(Threads, 40);
  CHECK_EQ(Total, 80);
}

CASE(AcquireSeesWhatWasReleased) {
  int Data = 0, Flag = 0, Seen = 0;
#pragma omp target parallel num_threads(2) map(Data, Flag, Seen)
  if (omp_get_thread_num() == 0) {
    for (int Ready = 0; !Ready;) {
#pragma omp atomic read acquire
      Ready = Flag;
    }
    Seen = Data;
  } else {
    Data = 42;
#pragma omp atomic write release
    Flag = 1;
  }
  CHECK_EQ(Seen, 42);
}
