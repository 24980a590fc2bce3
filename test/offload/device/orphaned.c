// Directives in functions that a kernel calls, from this translation unit and from another.
// BUILD: %cc %s %S/Inputs/orphans.c -o %t
// RUN: %t
#include "check.h"

enum { Rows = 5, Width = 150, Size = Rows * Width };

#pragma omp declare target
extern int OtherUnitCalls;
void otherParallel(int *Hits, int Count);
void otherFor(int *Hits, int Count);
void otherBarrier(void);
int otherSum(int Count);
int otherPlace(void);
void otherCritical(int *Counter);
void otherCallsBack(void (*Function)(int *, int), int *Hits, int Count);

static void ownParallel(int *Hits, int Count) {
  int Amount = 1;
#pragma omp parallel for
  for (int I = 0; I < Count; ++I)
    add(&Hits[I], Amount);
}

static void ownFor(int *Hits, int Count) {
#pragma omp for
  for (int I = 0; I < Count; ++I)
    add(&Hits[I], 1);
}

/// Each level has a shared local that must outlive the levels below it.
static int recurse(int Depth) {
  int Local[4] = {0};
  const int Below = Depth ? recurse(Depth - 1) : 0;
#pragma omp parallel for
  for (int I = 0; I < 4; ++I)
    Local[I] = Depth;
  return Below + Local[0] + Local[3];
}

static void recurseInsideParallel(int *Leaves, int Depth) {
  if (Depth == 0)
    return add(Leaves, 1);
#pragma omp parallel for
  for (int I = 0; I < 3; ++I)
    recurseInsideParallel(Leaves, Depth - 1);
}
#pragma omp end declare target

int otherKernel(int Count);

#define FROM_EVERY_CONTEXT(Name, Function)                                                         \
  CASE(Name##FromTarget) {                                                                         \
    int Hits[Size] = {0};                                                                          \
    OMP(target map(Hits))                                                                          \
    Function(Hits, Size);                                                                          \
    CHECK_EACH(Size, Hits[I], 1);                                                                  \
  }                                                                                                \
  CASE(Name##FromTeams) {                                                                          \
    int Hits[Size] = {0};                                                                          \
    OMP(target teams distribute map(Hits))                                                         \
    for (int Row = 0; Row < Rows; ++Row)                                                           \
      Function(Hits + Row * Width, Width);                                                         \
    CHECK_EACH(Size, Hits[I], 1);                                                                  \
  }

FROM_EVERY_CONTEXT(OwnParallel, ownParallel)
FROM_EVERY_CONTEXT(OtherParallel, otherParallel)

CASE(ParallelFromSpmdLoop) {
  int Hits[Size] = {0};
#pragma omp target teams distribute parallel for map(Hits)
  for (int Row = 0; Row < Rows; ++Row) {
    ownParallel(Hits + Row * Width, Width);
    otherParallel(Hits + Row * Width, Width);
  }
  CHECK_EACH(Size, Hits[I], 2);
}

CASE(ForWithoutParallel) {
  int Hits[Size] = {0};
#pragma omp target map(Hits)
  {
    ownFor(Hits, Size);
    otherBarrier();
    otherFor(Hits, Size);
  }
  CHECK_EACH(Size, Hits[I], 2);
}

CASE(ForInSpmdKernel) {
  int Hits[Size] = {0};
#pragma omp target parallel num_threads(37) map(Hits)
  {
    ownFor(Hits, Size);
    otherFor(Hits, Size);
  }
  CHECK_EACH(Size, Hits[I], 2);
}

CASE(ForAndBarrierInGenericKernel) {
  int Hits[Size] = {0}, Arrived = 0, Early = 0;
#pragma omp target map(Hits, Arrived, Early)
  {
    ownFor(Hits, Size);
#pragma omp parallel num_threads(37)
    {
      otherFor(Hits, Size);
      add(&Arrived, 1);
      otherBarrier();
      add(&Early, Arrived != omp_get_num_threads());
    }
  }
  CHECK_EACH(Size, Hits[I], 2);
  CHECK_EQ(Early, 0);
}

CASE(ReductionInOtherUnit) {
  int Sums[Rows] = {0};
#pragma omp target teams distribute map(Sums)
  for (int Row = 0; Row < Rows; ++Row)
    Sums[Row] = otherSum(100 * Row);
  CHECK_EACH(Rows, Sums[I], 100 * I * (100 * I - 1) / 2);
}

CASE(OtherUnitSeesTheSameState) {
  int Wrong = 0, Outside = 0;
#pragma omp target teams distribute parallel for map(Wrong)
  for (int I = 0; I < Size; ++I)
    add(&Wrong, otherPlace() % 100000000 != omp_get_num_threads() * 10000 + omp_get_thread_num());
  CHECK_EQ(Wrong, 0);
#pragma omp target map(Wrong, Outside)
  {
    Outside = otherPlace();
#pragma omp parallel num_threads(5)
    add(&Wrong, otherPlace() != 100050000 + omp_get_thread_num());
  }
  CHECK_EQ(Outside, 10000);
  CHECK_EQ(Wrong, 0);
}

CASE(NamedCriticalAcrossUnits) {
  int Counter = 0;
#pragma omp target parallel for num_threads(64) map(Counter)
  for (int I = 0; I < 200; ++I) {
    if (I % 2) {
      otherCritical(&Counter);
    } else {
#pragma omp critical(across)
      ++Counter;
    }
  }
  CHECK_EQ(Counter, 200);
}

CASE(ParallelThroughFunctionPointer) {
  int Hits[Size] = {0};
  const int Own = atRunTime(1);
#pragma omp target map(Hits)
  otherCallsBack(Own ? ownParallel : otherParallel, Hits, Size);
  CHECK_EACH(Size, Hits[I], 1);
}

#ifndef TEST_SPIRV // A link error there: see errors/spirv-limits.c.
CASE(Recursion) {
  int Sum = 0, Leaves = 0;
  const int Depth = atRunTime(2);
#pragma omp target map(Sum, Leaves)
  {
    Sum = recurse(Depth + 1);
    recurseInsideParallel(&Leaves, Depth);
  }
  CHECK_EQ(Sum, 12);
  CHECK_EQ(Leaves, 9);
}
#endif

CASE(GlobalAndKernelOfOtherUnit) {
  int Hits[1] = {0};
  OtherUnitCalls = 10;
#pragma omp target update to(OtherUnitCalls)
#pragma omp target map(Hits)
  otherParallel(Hits, 1);
#pragma omp target update from(OtherUnitCalls)
  CHECK_EQ(OtherUnitCalls, 11);
  CHECK_EQ(otherKernel(1000), 499500);
}

#pragma omp declare target
static void shareAmongTeams(int *Hits, int Count) {
#pragma omp distribute
  for (int I = 0; I < Count; ++I)
    add(&Hits[I], 1);
}
#pragma omp end declare target

CASE(OrphanedDistribute) {
  int Hits[Size] = {0};
#pragma omp target teams num_teams(3) map(Hits)
  shareAmongTeams(Hits, Size);
  CHECK_EACH(Size, Hits[I], 1);
}
