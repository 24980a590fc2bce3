// Index types, bounds, steps and nests, under the combined constructs.
// RUN: %t
#include "check.h"
#include <limits.h>

/// Compares the number of iterations and a sum of their indices with the same loop's on the host.
#define SHAPE(Name, Directive, Index, Loop)                                                        \
  CASE(Name) {                                                                                     \
    const int N = atRunTime(1000);                                                                 \
    unsigned long Trips = 0, Sum = 0, HostTrips = 0, HostSum = 0;                                  \
    OMP(target Directive map(Trips, Sum))                                                          \
    Loop {                                                                                         \
      __atomic_fetch_add(&Trips, 1, __ATOMIC_RELAXED);                                             \
      __atomic_fetch_add(&Sum, mix(Index), __ATOMIC_RELAXED);                                      \
    }                                                                                              \
    Loop++ HostTrips, HostSum += mix(Index);                                                       \
    CHECK_EQ(Trips, HostTrips);                                                                    \
    CHECK_EQ(Sum, HostSum);                                                                        \
  }

static unsigned long mix(unsigned long Index) { return Index * (Index + 12345); }

#define ALL teams distribute parallel for

// clang-format off
SHAPE(NegativeBounds, ALL, I, for (int I = -N; I <= N; ++I))
SHAPE(Downwards, ALL, I, for (int I = N; I > -N; I -= 7))
SHAPE(RunTimeStep, ALL, I, for (int I = 3; I < 50 * N; I += N / 100))
SHAPE(NotEqual, ALL, I, for (int I = N; I != 0; --I))
SHAPE(EmptyBackwardsRange, ALL, I, for (int I = N; I < 5; ++I))
SHAPE(Char, ALL, I, for (signed char I = -100; I < N / 10; ++I))
SHAPE(UnsignedShort, ALL, I, for (unsigned short I = 65535; I > 60 * N; I -= 3))
SHAPE(UpToIntMax, ALL, I, for (int I = INT_MAX - N; I < INT_MAX; ++I))
SHAPE(UpToUintMax, ALL, I, for (unsigned I = UINT_MAX - N; I < UINT_MAX; ++I))
SHAPE(Long, ALL, I, for (long I = -(1L << 40); I < (long)N << 32; I += 1L << 31))
SHAPE(UnsignedLong, ALL, I, for (unsigned long I = ULONG_MAX; I > ULONG_MAX - N; --I))
SHAPE(UnsignedDynamic, ALL schedule(dynamic, 5), I, for (unsigned I = 9 * N; I > 8; I -= 4))
SHAPE(LongGuided, ALL schedule(guided), I, for (long I = N; I > -N; --I))
SHAPE(UnsignedLongDynamic, parallel for schedule(dynamic), I,
      for (unsigned long I = 0; I < N; ++I))
SHAPE(UnsignedDistribute, teams distribute, I, for (unsigned I = 0; I < N; I += 3))
SHAPE(LongDistribute, teams distribute dist_schedule(static, 9), I, for (long I = N; I > 0; --I))
SHAPE(UnsignedLongFor, parallel for schedule(static), I, for (unsigned long I = 1; I < N; ++I))
SHAPE(ChunkLargerThanLoop, ALL num_teams(4) dist_schedule(static, 100000) schedule(static, 50000),
      I, for (int I = 0; I < N; ++I))
SHAPE(CollapseTwo, ALL collapse(2), I * 1000 + J,
      for (int I = 0; I < N / 9; ++I) for (int J = 1; J < N / 7; ++J))
SHAPE(CollapseThree, ALL simd collapse(3), I * 10000 + J * 100 + K,
      for (long I = N / 50; I > 0; I -= 3) for (unsigned J = 2; J < 19; J += 2)
      for (short K = -5; K <= N / 100; ++K))
SHAPE(CollapseEmptyInner, ALL collapse(2), I + J,
      for (int I = 0; I < N; ++I) for (int J = N; J < 1000; ++J))
SHAPE(CollapseOneColumn, ALL collapse(2), I * 7 + J,
      for (int I = 0; I < N; ++I) for (int J = 999; J < N; ++J))
SHAPE(CollapseTriangle, ALL collapse(2), I * 1000 + J,
      for (int I = 0; I < 50; ++I) for (int J = I; J < 50; ++J))
// clang-format on

CASE(PointerIndex) {
  int Data[777] = {0};
#pragma omp target map(Data)
#pragma omp teams distribute parallel for
  for (int *Element = Data; Element < Data + 777; ++Element)
    add(Element, 1);
  CHECK_EACH(777, Data[I], 1);
}

CASE(BoundChangedOnTheDevice) {
  enum { Most = 5000 };
  int Hits[Most] = {0}, Bound[1] = {3};
#pragma omp target data map(to : Bound)
  {
#pragma omp target
    Bound[0] = Most;
    // The trip count that the host reports is stale.
#pragma omp target map(Hits)
#pragma omp teams distribute parallel for
    for (int I = 0; I < Bound[0]; ++I)
      add(&Hits[I], 1);
  }
  CHECK_EACH(Most, Hits[I], 1);
}

CASE(LastIndicesAndArray) {
  int I = 0, J = 0, Pair[2] = {0};
#pragma omp target teams distribute parallel for collapse(2) lastprivate(I, J, Pair) map(I, J, Pair)
  for (I = 0; I < 100; I += 3)
    for (J = 50; J > 0; --J)
      Pair[0] = I, Pair[1] = J;
  CHECK_EQ(I, 102);
  CHECK_EQ(J, 0);
  CHECK_EQ(Pair[0], 99);
  CHECK_EQ(Pair[1], 1);
}

CASE(PrivatesOfCombinedLoop) {
  enum { N = 5000 };
  int Out[N], Table[3] = {1, 2, 3}, Scratch[8];
#pragma omp target teams distribute parallel for firstprivate(Table) private(Scratch)              \
    map(from : Out)
  for (int I = 0; I < N; ++I) {
    Scratch[I % 8] = I;
    Table[I % 3] += I;
    Out[I] = Table[I % 3] + Scratch[I % 8];
    Table[I % 3] -= I;
    if (I % 5)
      continue;
    Out[I] = -1;
  }
  CHECK_EACH(N, Out[I], I % 5 ? 2 * I + I % 3 + 1 : -1);
}

#if defined(TEST_GPU) && !defined(TEST_SPIRV) // Too long for the CPU that stands in for Intel GPUs.
/// Bounds and strides must not wrap round at the top of the index type.
#define HUGE_LOOP(Name, Type, Count, ...)                                                          \
  CASE(Name) {                                                                                     \
    SKIP_ON_EMULATOR("billions of iterations take too long");                                      \
    const Type N = atRunTime(Count);                                                               \
    unsigned long Trips = 0;                                                                       \
    Type Last = 0;                                                                                 \
    OMP(target ALL __VA_ARGS__ reduction(+ : Trips) lastprivate(Last) map(Last))                   \
    for (Type I = 0; I < N; ++I)                                                                   \
      ++Trips, Last = I;                                                                           \
    CHECK_EQ(Trips, N);                                                                            \
    CHECK_EQ(Last, N - 1);                                                                         \
  }

HUGE_LOOP(IntMaxTrips, int, INT_MAX)
#ifdef __OPTIMIZE__ // Unoptimised, billions of iterations take too long to repeat.
HUGE_LOOP(UintMaxTrips, unsigned, UINT_MAX)
HUGE_LOOP(MoreThanUintMaxTrips, long, UINT_MAX + 1000L)
HUGE_LOOP(IntMaxTripsInBlocks, int, INT_MAX, dist_schedule(static) schedule(static))

CASE(IntMaxTripsWithoutReduction) {
  SKIP_ON_EMULATOR("billions of iterations take too long");
  const int N = atRunTime(INT_MAX);
  int Ends = 0;
#pragma omp target teams distribute parallel for map(Ends)
  for (int I = 0; I < N; ++I)
    if (I < 1000 || I >= N - 1000)
      add(&Ends, 1);
  CHECK_EQ(Ends, 2000);
}
#endif
#endif

// Clang makes two copies of a loop whose `if` applies to `simd`.
CASE(IfOnSimdLoops) {
  enum { Trips = 100000 };
  static int Hits[Trips];
  for (int Round = 0; Round < 2; ++Round) {
    int On = (int)atRunTime(Round), Last = -1;
#pragma omp target teams distribute parallel for simd if (simd : On) if (parallel : On)            \
    lastprivate(Last) map(Hits, Last)
    for (int I = 0; I < Trips; ++I)
      ++Hits[I], Last = I;
    CHECK_EQ(Last, Trips - 1);
#pragma omp target teams distribute parallel for simd if (simd : On) dist_schedule(static, 700)    \
    map(Hits)
    for (int I = 0; I < Trips; ++I)
      ++Hits[I];
#pragma omp target teams distribute simd if (simd : On) map(Hits)
    for (int I = 0; I < Trips; ++I)
      ++Hits[I];
#pragma omp target parallel for simd if (simd : On) map(Hits)
    for (int I = 0; I < Trips; ++I)
      ++Hits[I];
  }
  CHECK_EACH(Trips, Hits[I], 8);
}

// Division by a value that the loop does not change has a path for operands of 32 bits.
CASE(LongDivisionsOnBothSidesOf32Bits) {
  const long Divisors[] = {1, 3, 65537, INT_MAX, UINT_MAX - 1L, UINT_MAX, UINT_MAX + 1L, -7};
  for (int Which = 0; Which < COUNT(Divisors); ++Which) {
    const long Divisor = Divisors[Which];
    long Quotients[200], Remainders[200];
#define DIVIDEND(I) ((I) < 100 ? (I) * 42949673L - 50 : UINT_MAX + ((I) - 150L))
#pragma omp target teams distribute parallel for map(from : Quotients)
    for (int I = 0; I < 200; ++I)
      Quotients[I] = DIVIDEND(I) / Divisor;
#pragma omp target teams distribute parallel for map(from : Remainders)
    for (int I = 0; I < 200; ++I)
      Remainders[I] = DIVIDEND(I) % Divisor;
    CONTEXT("divisor %ld", Divisor);
    CHECK_EACH(200, Quotients[I], DIVIDEND(I) / Divisor);
    CHECK_EACH(200, Remainders[I], DIVIDEND(I) % Divisor);
  }
}
