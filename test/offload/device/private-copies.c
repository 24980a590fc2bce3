// Copies that belong to a team or to a thread, reached in ways that hide whose they are.
// RUN: %t
#include "check.h"

enum { Bins = 40, Rounds = 103, Trips = Bins * Rounds };

CASE(ThreadsShareTheTeamsCopyOfASection) {
  int Counts[Bins] = {0}, *Pointer = Counts;
#pragma omp target teams num_teams(3) reduction(+ : Pointer[ : Bins])
#pragma omp distribute parallel for
  for (int I = 0; I < Trips; ++I) {
#pragma omp atomic
    ++Pointer[I % Bins];
  }
  CHECK_EACH(Bins, Counts[I], Rounds);
}

CASE(ThreadsShareTheTeamsArrayOfVariableLength) {
  for (int Length = (int)atRunTime(9); Length < 1000; Length *= 100) {
    int Row[Length], Sums[Bins];
#pragma omp target teams distribute private(Row) map(from : Sums)
    for (int Team = 0; Team < Bins; ++Team) {
#pragma omp parallel for
      for (int I = 0; I < Length; ++I)
        Row[I] = I + Team;
      Sums[Team] = 0;
      for (int I = 0; I < Length; ++I)
        Sums[Team] += Row[I];
    }
    CHECK_EACH(Bins, Sums[I], Length * (Length - 1) / 2 + Length * I);
  }
}

CASE(EachThreadHasItsOwnArrayOfVariableLength) {
  for (int Length = (int)atRunTime(9); Length < 1000; Length *= 100) {
    long Scratch[Length], Table[Length], Out[Rounds];
    for (int I = 0; I < Length; ++I)
      Table[I] = I;
#pragma omp target teams distribute parallel for private(Scratch) firstprivate(Table)              \
    map(from : Out)
    for (int Round = 0; Round < Rounds; ++Round) {
      for (int I = 0; I < Length; ++I)
        Scratch[I] = Table[I] + Round;
      Out[Round] = Scratch[Round % Length] + Scratch[Length - 1];
    }
    CHECK_EACH(Rounds, Out[I], I % Length + Length - 1 + 2 * I);
  }
}

#ifdef TEST_GPU // libomp lacks this allocator.
CASE(EachTeamHasItsOwnTeamMemory) {
  enum { Many = 20000 };
  static int Sums[Many];
#pragma omp target teams distribute map(from : Sums)
  for (int Team = 0; Team < Many; ++Team) {
    volatile int Tile[4];
#pragma omp allocate(Tile) allocator(omp_pteam_mem_alloc)
    for (int I = 0; I < 4; ++I)
      Tile[I] = Team;
    Sums[Team] = Tile[0] + Tile[3];
  }
  CHECK_EACH(Many, Sums[I], 2 * I);
}
#endif

#pragma omp declare target
__attribute__((noinline)) static void record(int Value, int *Count, double *Product) {
#pragma omp atomic
  *Count += Value;
#pragma omp atomic
  *Product *= 2;
}
#pragma omp end declare target

CASE(AtomicsWorkOnAThreadsOwnVariables) {
  int Counts[Bins] = {0}, Total = 0;
  double Products[Bins], Product = 1;
#pragma omp target teams distribute parallel for map(Counts, Products, Total, Product)
  for (int I = 0; I < Bins; ++I) {
    int Count = 1;
    double Own = 3;
    record(I, &Count, &Own);
    record(I, &Total, &Product);
#pragma omp atomic
    Own *= Count;
    Counts[I] = Count, Products[I] = Own;
  }
  CHECK_EACH(Bins, Counts[I], I + 1);
  CHECK_EACH(Bins, Products[I], 6 * (I + 1));
  CHECK_EQ(Total, Bins * (Bins - 1) / 2);
  CHECK_EQ(Product, 1L << Bins);
}

CASE(AtomicsWorkOnReducedArrays) {
  double Weights[Bins] = {0};
#pragma omp target teams distribute parallel for reduction(+ : Weights)
  for (int I = 0; I < Trips; ++I) {
#pragma omp atomic
    Weights[I % Bins] += 0.5;
  }
  CHECK_EACH(Bins, Weights[I], Rounds * 0.5);
}
