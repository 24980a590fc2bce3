// Which threads share a variable, and where it lies.
// BUILD: %cxx -Wno-vla-cxx-extension %s -o %t
// RUN: %t
#include "check.h"

#include <cstdint>

#pragma omp begin declare target
__attribute__((noinline)) static int misalignment(const void *Address, uintptr_t Unit) {
  const volatile uintptr_t Hidden = reinterpret_cast<uintptr_t>(Address);
  return Hidden % Unit;
}

template <int Count> __attribute__((noinline)) static int sumInParallel() {
  alignas(128) int Parts[Count];
#pragma omp parallel for
  for (int I = 0; I < Count; ++I)
    Parts[I] = I;
  return Parts[Count - 1] + misalignment(Parts, 128);
}

static int count(int *Counter) { return add(Counter, 1), 0; }
#pragma omp end declare target

CASE(AlignmentIsKept) {
  int Off = 0;
#pragma omp target teams num_teams(2) map(Off)
  {
    char Before = 0;
    alignas(256) char Shared[3];
#pragma omp parallel
    {
      alignas(64) char Own[3];
      add(&Off, misalignment(Shared, 256) + misalignment(Own, 64) + misalignment(&Before, 1));
    }
  }
  CHECK_EQ(Off, 0);
}

CASE(LargeLocalsOfCalledFunctions) {
  int Last[8];
#pragma omp target teams distribute map(from : Last)
  for (int Team = 0; Team < 8; ++Team)
    Last[Team] = sumInParallel<4>() + sumInParallel<20000>();
  CHECK_EACH(8, Last[I], 3 + 19999);
}

CASE(TeamsShareTheTargetsVariables) {
  int Next = 0, Tickets[8] = {};
#pragma omp target firstprivate(Next) map(Tickets)
#pragma omp teams num_teams(8)
  add(&Tickets[__atomic_fetch_add(&Next, 1, __ATOMIC_RELAXED)], 1);
  CHECK_EACH(8, Tickets[I], 1);
  CHECK_EQ(Next, 0);
}

CASE(ThreadsShareAScalarWithoutAClause) {
  int Count = 0, Missing = 0;
#pragma omp target parallel num_threads(40) map(Missing)
  {
    add(&Count, 1);
#pragma omp barrier
    add(&Missing, omp_get_num_threads() - Count);
  }
  CHECK_EQ(Missing, 0);
  CHECK_EQ(Count, 0);
}

CASE(DefaultFirstprivateGivesEachItsOwn) {
  int Count = 0, Sum = 0;
#pragma omp target teams num_teams(4) default(firstprivate) shared(Sum) map(Sum)
  add(&Sum, ++Count);
  CHECK_EQ(Sum, 4);
}

CASE(ASharedVariableHasOneAddress) {
  int Others = 0;
#pragma omp target teams num_teams(1) map(Others)
  {
    int Value = 3;
    const int *Address = &Value;
#pragma omp parallel
    add(&Others, &Value != Address);
  }
  CHECK_EQ(Others, 0);
}

CASE(TeamCodeGrowsItsStack) {
  for (int Length = 5; Length < 2000; Length *= 300) {
    int Sums[3] = {};
#pragma omp target teams distribute map(Sums)
    for (int Team = 0; Team < 3; ++Team) {
      int Row[Length], *More = static_cast<int *>(__builtin_alloca(Length * sizeof(int)));
#pragma omp parallel for
      for (int I = 0; I < Length; ++I)
        Row[I] = Team, More[I] = 1;
      for (int I = 0; I < Length; ++I)
        Sums[Team] += Row[I] + More[I];
    }
    CHECK_EACH(3, Sums[I], (I + 1) * Length);
  }
}

CASE(PrivateCopiesWithATeamAllocator) {
  int Wrong = 0, Own = 0;
#pragma omp target map(Wrong)
#pragma omp parallel private(Own) allocate(omp_pteam_mem_alloc : Own) num_threads(40)
  {
    Own = omp_get_thread_num();
#pragma omp barrier
    add(&Wrong, *static_cast<volatile int *>(&Own) != omp_get_thread_num());
  }
  CHECK_EQ(Wrong, 0);
}

CASE(AnUnusedVariableIsInitialisedOnce) {
  int Calls = 0;
#pragma omp target map(Calls)
  {
    [[maybe_unused]] const int Unused = count(&Calls);
#pragma omp parallel
    add(&Calls, 0);
  }
  CHECK_EQ(Calls, 1);
}

#if defined(TEST_GPU) && !defined(TEST_SPIRV)
#pragma omp begin declare target
double TeamTable[4000];
#pragma omp allocate(TeamTable) allocator(omp_pteam_mem_alloc)
#pragma omp end declare target

CASE(TheProgramsSharedMemoryComesFirst) {
  static int Bins[5000];
#pragma omp target teams distribute parallel for reduction(+ : Bins) num_teams(2) thread_limit(32)
  for (int I = 0; I < 10000; ++I) {
    volatile double &Own = TeamTable[omp_get_thread_num()];
    Own = I;
    ++Bins[static_cast<int>(Own) % 5000];
  }
  CHECK_EACH(5000, Bins[I], 2);
}
#endif
