// Loops whose grid does or does not have a thread for each iteration.
// RUN: %t
#include "check.h"

enum { Room = 700 };
static int Marks[Room];

static void expectMarks(int Count) {
  CHECK_EACH(Room, Marks[I], I < Count);
  memset(Marks, 0, sizeof Marks);
}

CASE(GridsAroundTheTripCount) {
  for (int Count = 127; Count <= 129; ++Count)
    for (int Threads = 31; Threads <= 33; ++Threads) {
      CONTEXT("%d iterations, %d threads", Count, Threads);
      int Last = 0;
#pragma omp target teams distribute parallel for num_teams(4) thread_limit(Threads)                \
    lastprivate(Last) map(Last)
      for (int I = 0; I < Count; ++I)
        Marks[Last = I] += 1;
      expectMarks(Count);
      CHECK_EQ(Last, Count - 1);
#pragma omp target teams distribute parallel for num_teams(4) thread_limit(64) num_threads(Threads)
      for (int I = 0; I < Count; ++I)
        Marks[I] += 1;
      expectMarks(Count);
    }
}

CASE(NestsWithEmptyLevels) {
  for (int Rows = -2; Rows <= 3; ++Rows)
    for (long Columns = -5; Columns <= 205; Columns += 105) {
      CONTEXT("%d by %ld", Rows, Columns);
#pragma omp target teams distribute parallel for collapse(2)
      for (int Row = 0; Row < Rows; ++Row)
        for (long Column = Columns - 1; Column >= 0; --Column)
          Marks[Row * Columns + Column] += 1;
      expectMarks(Rows > 0 && Columns > 0 ? Rows * (int)Columns : 0);
    }
}

CASE(ABoundThatOnlyTheDeviceKnows) {
  int Count = Room;
#pragma omp target data map(to : Count)
  {
    Count = 1;
#pragma omp target teams distribute parallel for map(to : Count)
    for (int I = 0; I < Count; ++I)
      Marks[I] += 1;
  }
  expectMarks(Room);
}
