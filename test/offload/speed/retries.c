// A compare-and-swap that is retried may become one atomic operation.
// RUN: %t
#include "check.h"

enum { Count = 300 };

CASE(EachThreadSeesItsOwnOldAndNewValues) {
  long Counter = 5, Seen[Count] = {0};
#pragma omp target teams distribute parallel for map(Counter)
  for (int I = 0; I < Count; ++I) {
    long Old = 0, Guess = 0, Next = 0;
    do {
      Guess = Old, Next = Guess + 2;
      Old = __sync_val_compare_and_swap(&Counter, Guess, Next);
    } while (Old != Guess);
    Seen[(Old - 5) / 2] = Next;
  }
  CHECK_EQ(Counter, 5 + 2 * Count);
  CHECK_EACH(Count, Seen[I], 7 + 2 * I);
}
