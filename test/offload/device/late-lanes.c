// A barrier in a loop waits for threads that a lock or the heap has parted from their neighbours.
// RUN: %t
#include "check.h"

enum Delay { Lock, Heap, Spin };

static int misses(enum Delay How, int Threads, int Rounds) {
  int Misses = 0, Arrivals = 0, Guarded = 0;
#pragma omp target teams num_teams(1) thread_limit(Threads) map(Misses, Arrivals, Guarded)
#pragma omp parallel
  {
    const int Thread = omp_get_thread_num(), Team = omp_get_num_threads();
    void *volatile Blocks[2] = {0};
    if (How == Heap) {
      Blocks[0] = malloc(1216);
      Blocks[1] = malloc(1216);
    } else if (How == Lock) {
#pragma omp critical
      ++Guarded;
    } else if (Thread % 8 == 3) {
      while (__atomic_load_n(&Guarded, __ATOMIC_RELAXED) < Team / 2)
        ;
    } else {
      __atomic_fetch_add(&Guarded, 1, __ATOMIC_RELAXED);
    }
    // One barrier a round, so each thread is at most a round ahead of the slowest.
#pragma nounroll
    for (int Round = 0; Round < Rounds; ++Round) {
      if (__atomic_fetch_add(&Arrivals, 1, __ATOMIC_RELAXED) / Team != Round)
        __atomic_fetch_add(&Misses, 1, __ATOMIC_RELAXED);
#pragma omp barrier
    }
    free(Blocks[0]);
    free(Blocks[1]);
  }
  return Misses;
}

CASE(AllArriveBeforeAnyGoesOn) {
  for (enum Delay How = Lock; How <= Spin; ++How)
    for (int Threads = 32; Threads <= 80; Threads += 24) {
      CONTEXT("delay %d, %d threads", How, Threads);
      CHECK_EQ(misses(How, Threads, 12), 0);
    }
}
