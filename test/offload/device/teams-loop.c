// `target` followed by a separate `teams loop`, which Clang miscompiles for NVPTX and the pass
// plugin repairs, and the other forms of `loop`.
// RUN: %t
#include "check.h"

enum { Most = 20011, Rows = 37, Width = 45, Size = Rows * Width };
static const int TripCounts[] = {0, 1, 127, 129, Most};
static int Hits[Most + 1];

#define EACH_TRIP_COUNT(N)                                                                         \
  for (int Index = 0, N; Index < COUNT(TripCounts) && (N = TripCounts[Index], begin(N)); ++Index)

static int begin(int Trips) {
  CONTEXT("%d trips", Trips);
  memset(Hits, 0, sizeof Hits);
  return 1;
}

#define SEPARATE(Name, Type, ...)                                                                  \
  CASE(Name) {                                                                                     \
    EACH_TRIP_COUNT(N) {                                                                           \
      OMP(target map(Hits))                                                                        \
      OMP(teams loop __VA_ARGS__)                                                                  \
      for (Type I = 0; I < N; ++I)                                                                 \
        Hits[I] += 1;                                                                              \
      CHECK_EACH(Most + 1, Hits[I], I < N);                                                        \
    }                                                                                              \
  }

SEPARATE(Plain, int)
SEPARATE(Unsigned, unsigned, order(concurrent))
SEPARATE(LongBoundToTeams, long, bind(teams))
SEPARATE(UnsignedLongSmallGrid, unsigned long, num_teams(3) thread_limit(33))

CASE(BodyCallsFunction) {
  EACH_TRIP_COUNT(N) {
#pragma omp target map(Hits)
#pragma omp teams loop
    for (int I = N - 1; I >= 0; I -= 2)
      add(&Hits[I], 1);
    CHECK_EACH(Most + 1, Hits[I], I < N && (N - I) % 2);
  }
}

CASE(Reduction) {
  EACH_TRIP_COUNT(N) {
    long Sum = 5;
#pragma omp target map(Sum)
    {
#pragma omp teams loop reduction(+ : Sum)
      for (int I = 0; I < N; ++I)
        Sum += I;
    }
    CHECK_EQ(Sum, 5 + (long)N * (N - 1) / 2);
  }
}

CASE(SeveralReductionsInOddTeams) {
  for (int Threads = 1; Threads < 200; Threads = 3 * Threads + 2) {
    CONTEXT("%d threads", Threads);
    double Sum = 0;
    int High = -1, Bins[3] = {0};
#pragma omp target map(Sum, High, Bins)
#pragma omp teams loop num_teams(5) thread_limit(Threads) reduction(+ : Sum, Bins)                 \
    reduction(max : High)
    for (int I = 0; I < 3000; ++I)
      Sum += 0.5, High = I > High ? I : High, ++Bins[I % 3];
    CHECK_EQ(Sum, 1500);
    CHECK_EQ(High, 2999);
    CHECK_EACH(3, Bins[I], 1000);
  }
}

CASE(CollapseWithPrivate) {
  int Out[Size] = {0}, Sum = 0, Place;
#pragma omp target map(Out, Sum)
#pragma omp teams loop collapse(2) private(Place) reduction(+ : Sum)
  for (int Row = 0; Row < Rows; ++Row)
    for (int Column = 0; Column < Width; ++Column) {
      Place = Row * Width + Column;
      add(&Out[Place], 1);
      Sum += Place;
    }
  CHECK_EACH(Size, Out[I], 1);
  CHECK_EQ(Sum, Size * (Size - 1) / 2);
}

CASE(Lastprivate) {
  EACH_TRIP_COUNT(N) {
    int I = -1;
#pragma omp target map(Hits, I)
#pragma omp teams loop lastprivate(I)
    for (I = 0; I < N; ++I)
      Hits[I] += 1;
    if (N > 0)
      CHECK_EQ(I, N);
    CHECK_EACH(Most + 1, Hits[I], I < N);
  }
}

static void fill(int *Three, int Value) { Three[0] = Three[1] = Three[2] = Value; }

CASE(LocalsEscapeToFunction) {
  int Out[Size] = {0}, Base = 4;
#pragma omp target map(Out)
#pragma omp teams loop firstprivate(Base)
  for (int I = 0; I < Size; ++I) {
    int Local[3];
    fill(Local, I);
    Out[I] += Local[0] + Local[2] + Base;
  }
  CHECK_EACH(Size, Out[I], 2 * I + 4);
}

CASE(BodyHoldsParallelRegion) {
  int Out[Size] = {0}, Total = 0;
#pragma omp target map(Out, Total)
#pragma omp teams loop reduction(+ : Total)
  for (int Row = 0; Row < Rows; ++Row) {
    int Sum = 0;
#pragma omp parallel for reduction(+ : Sum)
    for (int I = 0; I < Width; ++I)
      add(&Out[Row * Width + I], 1), Sum += 2;
    Total += Sum;
  }
  CHECK_EACH(Size, Out[I], 1);
  CHECK_EQ(Total, 2 * Size);
}

__attribute__((noinline)) static void parallelRow(int *Row) {
#pragma omp parallel for
  for (int I = 0; I < Width; ++I)
    add(&Row[I], 1);
}

CASE(BodyCallsParallelRegion) {
  int Out[Size] = {0};
#pragma omp target map(Out)
#pragma omp teams loop
  for (int Row = 0; Row < Rows; ++Row)
    parallelRow(Out + Row * Width);
  CHECK_EACH(Size, Out[I], 1);
}

#define INNER_LOOP(Name, ...)                                                                      \
  CASE(Name) {                                                                                     \
    int Out[Size] = {0};                                                                           \
    OMP(target map(Out))                                                                           \
    OMP(teams loop)                                                                                \
    for (int Row = 0; Row < Rows; ++Row) {                                                         \
      OMP(__VA_ARGS__)                                                                             \
      for (int I = 0; I < Width; ++I)                                                              \
        Out[Row * Width + I] += 1;                                                                 \
    }                                                                                              \
    CHECK_EACH(Size, Out[I], 1);                                                                   \
  }

INNER_LOOP(InnerLoop, loop)
INNER_LOOP(InnerLoopBoundToThread, loop bind(thread))
INNER_LOOP(InnerSimd, simd)
INNER_LOOP(InnerParallelLoop, parallel loop)

#define OTHER_FORM(Name, Directives)                                                               \
  CASE(Name) {                                                                                     \
    int Out[Size] = {0};                                                                           \
    Directives for (int I = 0; I < Size; ++I) Out[I] += 1;                                         \
    CHECK_EACH(Size, Out[I], 1);                                                                   \
  }

OTHER_FORM(CombinedTeamsLoop, OMP(target teams loop))
OTHER_FORM(CombinedParallelLoop, OMP(target parallel loop))
OTHER_FORM(TeamsThenLoop, OMP(target teams) OMP(loop))
OTHER_FORM(AllSeparate, OMP(target) OMP(teams) OMP(loop bind(teams)))
OTHER_FORM(TargetThenParallelLoop, OMP(target) OMP(parallel loop))
OTHER_FORM(TargetThenDistributeSimd, OMP(target) OMP(teams distribute simd))

CASE(CombinedReductionThatCallsFunction) {
  int Out[Size] = {0}, Sum = 0;
#pragma omp target teams loop reduction(+ : Sum) map(Out)
  for (int I = 0; I < Size; ++I)
    add(&Out[I], 1), Sum += I;
  CHECK_EACH(Size, Out[I], 1);
  CHECK_EQ(Sum, Size * (Size - 1) / 2);
}
