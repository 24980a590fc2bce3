// Reductions on every construct, for any number of teams, team size and trip count.
// RUN: %t
#include "check.h"

static const struct {
  int Teams, Threads, Trips;
} Grids[] = {{1, 1, 10},    {1, 5, 3},      {2, 31, 1000},     {3, 32, 0},
             {5, 33, 1},    {33, 65, 9999}, {100, 100, 12345}, {2, 1000, 5000},
             {1025, 2, 77}, {3, 97, 1000},  {5000, 32, 200001}};

#define ON_EVERY_GRID(Name, Directives)                                                            \
  CASE(Name) {                                                                                     \
    for (int Index = 0; Index < COUNT(Grids); ++Index) {                                           \
      const int Teams = Grids[Index].Teams, Threads = Grids[Index].Threads;                        \
      const int N = Grids[Index].Trips;                                                            \
      CONTEXT("%d teams of %d, %d trips", Teams, Threads, N);                                      \
      long Sum = 7;                                                                                \
      int High = -5;                                                                               \
      Directives for (int I = 0; I < N; ++I) Sum += I, High = I > High ? I : High;                 \
      CHECK_EQ(Sum, 7 + (long)N * (N - 1) / 2);                                                    \
      CHECK_EQ(High, N ? N - 1 : -5);                                                              \
    }                                                                                              \
  }

// clang-format off
#define BOTH reduction(+ : Sum) reduction(max : High)
#define GRID num_teams(Teams) thread_limit(Threads)
#define TARGET target map(Sum, High)
ON_EVERY_GRID(Combined, OMP(target teams distribute parallel for GRID BOTH))
ON_EVERY_GRID(DefaultGrid, OMP(target teams distribute parallel for BOTH))
ON_EVERY_GRID(NumThreads, OMP(target teams distribute parallel for num_threads(Threads) BOTH))
ON_EVERY_GRID(Dynamic, OMP(target teams distribute parallel for schedule(dynamic, 9) GRID BOTH))
ON_EVERY_GRID(Separate, OMP(TARGET) OMP(teams GRID BOTH) OMP(distribute parallel for BOTH))
ON_EVERY_GRID(Distribute, OMP(target teams distribute GRID BOTH))
ON_EVERY_GRID(DistributeSimd, OMP(target teams distribute simd GRID BOTH))
ON_EVERY_GRID(ParallelFor, OMP(target parallel for num_threads(Threads) BOTH))
ON_EVERY_GRID(For, OMP(TARGET) OMP(parallel num_threads(Threads)) OMP(for BOTH))
// clang-format on

CASE(TeamsWithoutLoop) {
  int Count = 0, Teams = 0;
#pragma omp target teams num_teams(33) reduction(+ : Count) reduction(max : Teams)
  Count += 1, Teams = omp_get_num_teams();
  CHECK_EQ(Teams, 33);
  CHECK_EQ(Count, 33);
}

CASE(TeamsAroundParallel) {
  int Count = 0, Entries = 0;
#pragma omp target teams num_teams(5) thread_limit(45) reduction(+ : Count) map(Entries)
#pragma omp parallel reduction(+ : Count)
  Count += 1, add(&Entries, 1);
  CHECK_IN(Entries, 5, 5 * 45);
  CHECK_EQ(Count, Entries);
}

CASE(TeamsVariableSharedByThreads) {
  int Count = 0;
#pragma omp target teams num_teams(5) reduction(+ : Count)
#pragma omp distribute parallel for
  for (int I = 0; I < 3000; ++I)
    add(&Count, 1);
  CHECK_EQ(Count, 3000);
}

CASE(GenericKernelWithEveryTeamSize) {
  enum { Widest = OnGpu ? 100 : 10 };
  int Sums[Widest] = {0};
#pragma omp target teams num_teams(1) thread_limit(Widest) map(Sums)
  for (int Threads = 1; Threads <= Widest; ++Threads) {
    int Sum = 0;
#pragma omp parallel for num_threads(Threads) reduction(+ : Sum)
    for (int I = 0; I < 500; ++I)
      Sum += I;
    Sums[Threads - 1] = Sum;
  }
  CHECK_EACH(Widest, Sums[I], 124750);
}

CASE(RowSumsThenTotal) {
  enum { Rows = 300 };
  long Sums[Rows], Total = 0;
#pragma omp target teams distribute reduction(+ : Total) map(from : Sums)
  for (int Row = 0; Row < Rows; ++Row) {
    long Sum = 0;
#pragma omp parallel for reduction(+ : Sum)
    for (int I = 0; I < Row; ++I)
      Sum += 2;
    Total += Sums[Row] = Sum;
  }
  CHECK_EACH(Rows, Sums[I], 2 * I);
  CHECK_EQ(Total, Rows * (Rows - 1));
}

CASE(EveryThreadSeesTheTotalAfterFor) {
  int A = 0, B = 0, Wrong = 0;
#pragma omp target parallel num_threads(70) map(A, B, Wrong)
  for (int Round = 1; Round <= 10; ++Round) {
#pragma omp for reduction(+ : A) nowait
    for (int I = 0; I < 100; ++I)
      A += 1;
#pragma omp for reduction(+ : B)
    for (int I = 0; I < 100; ++I)
      B += 2;
    add(&Wrong, A != 100 * Round || B != 200 * Round);
#pragma omp barrier
  }
  CHECK_EQ(Wrong, 0);
}

CASE(TotalStaysOnTheDevice) {
  double Sum = 0;
#pragma omp target data map(Sum)
  {
    for (int Round = 0; Round < 20; ++Round) {
#pragma omp target teams distribute parallel for reduction(+ : Sum)
      for (int I = 0; I < 1000 * Round; ++I)
        Sum += 1;
    }
    CHECK_EQ(Sum, 0);
  }
  CHECK_EQ(Sum, 190000);
}

CASE(HostThreadsReduceAtOnce) {
  long Sums[4] = {0};
#pragma omp parallel for num_threads(4)
  for (int Thread = 0; Thread < 4; ++Thread)
    for (int Round = 0; Round < 10; ++Round) {
      long Sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : Sum)
      for (int I = 0; I < 100000; ++I)
        Sum += Thread + 1;
      Sums[Thread] += Sum;
    }
  CHECK_EACH(4, Sums[I], 1000000 * (I + 1));
}

#ifdef TEST_GPU // libomp combines the CPU device's partial sums in order of arrival.
CASE(FloatingSumsRepeat) {
  float Sums[10];
  for (int Round = 0; Round < COUNT(Sums); ++Round) {
    float Sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : Sum)
    for (int I = 1; I <= 3000000; ++I)
      Sum += (I % 2 ? 1000.0f : -999.0f) / (I % 1013 + 1);
    Sums[Round] = Sum;
  }
  CHECK_EACH(COUNT(Sums), Sums[I], Sums[0]);
}
#endif

// On a GPU, a reduction's variable is sent while the loop runs, if nothing else can reach it.
CASE(OriginalsThatTheLoopAlsoReads) {
  for (int Round = 0; Round < 40; ++Round) {
    long Sum = Round, Other = Round, *Alias = &Other;
    int Scale[1] = {Round};
#pragma omp target teams distribute parallel for reduction(+ : Sum)
    for (int I = 0; I < 100000; ++I)
      ++Sum;
#pragma omp target teams distribute parallel for reduction(+ : Sum) map(to : Scale)
    for (int I = 0; I < 100000; ++I)
      Sum += Scale[0];
    CHECK_EQ(Sum, Round + 100000 + 100000L * Round);
#pragma omp target teams distribute parallel for reduction(+ : Sum) map(Other)
    for (int I = 0; I < 100000; ++I)
      Sum -= *Alias;
    CHECK_EQ(Sum, Round + 100000);
  }
}

// Clang's own name for a reduction's combiner ends in the same way, and kernels bear this one.
CASE(InAFunctionNamed_reduction_func) {
  long Sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : Sum)
  for (int I = 0; I < 1000; ++I)
    Sum += I;
  CHECK_EQ(Sum, 499500);
}
