// Many host threads at once, on the same data and on neighbouring data.
// RUN: %t Starting
// RUN: %t
#include "check.h"
#include <pthread.h>

enum { Threads = 8, Rounds = 40, N = 20000 };

CASE(Starting) {
  int OnHost[Threads];
#pragma omp parallel num_threads(Threads)
  {
    int Mine = 1;
#pragma omp barrier
#pragma omp target map(Mine)
    Mine = omp_is_initial_device();
    OnHost[omp_get_thread_num()] = Mine;
  }
  CHECK_EACH(Threads, OnHost[I], 0);
}

// A thread that finds the item present must also find its data there.
CASE(SameInputComesAndGoes) {
  static int Input[N];
  int Small[4];
  for (int Round = 1; Round <= Rounds; ++Round) {
    Input[N - 1] = Small[3] = Round;
#pragma omp parallel num_threads(Threads)
    {
      int Seen = 0;
#pragma omp target map(to : Input, Small) map(from : Seen)
      Seen = Input[N - 1] + Small[3];
      CHECK_EQ(Seen, 2 * Round);
    }
    CHECK(!isPresent(Input) && !isPresent(Small));
  }
}

CASE(SameCounterComesAndGoes) {
  int Counter = 0;
#pragma omp parallel for num_threads(Threads)
  for (int I = 0; I < Threads * Rounds; ++I) {
#pragma omp target map(Counter)
    add(&Counter, 1);
  }
  CHECK_EQ(Counter, Threads * Rounds);
  CHECK(!isPresent(&Counter));
}

CASE(NeighbouringBytes) {
  unsigned char Bytes[3 * Threads] = {0};
#pragma omp parallel num_threads(Threads)
  for (int Round = 0; Round < Rounds; ++Round) {
    unsigned char *Mine = Bytes + 3 * omp_get_thread_num();
#pragma omp target map(Mine[0 : 3])
    ++Mine[0], ++Mine[1], ++Mine[2];
  }
  CHECK_EACH(3 * Threads, Bytes[I], Rounds);
}

CASE(SlicesOfOnePresentArray) {
  static int Data[Threads][100];
#pragma omp target data map(to : Data)
#pragma omp parallel num_threads(Threads)
  for (int Round = 0; Round < 10; ++Round) {
    int *Mine = Data[omp_get_thread_num()];
    Mine[99] += 1;
#pragma omp target update to(Mine[0 : 100])
#pragma omp target
    Mine[99] *= 2;
#pragma omp target update from(Mine[0 : 100])
  }
  CHECK_EACH(Threads, Data[I][99], 2046);
}

static void *enter(void *Item) {
  int *Data = Item;
#pragma omp target enter data map(to : Data[0 : N])
  return NULL;
}

CASE(DataOutlivesTheThreadThatMappedIt) {
  static int Data[Threads][N];
  pthread_t Workers[Threads];
  for (int I = 0; I < Threads; ++I) {
    Data[I][N - 1] = I;
    CHECK_EQ(pthread_create(&Workers[I], NULL, enter, Data[I]), 0);
  }
  for (int I = 0; I < Threads; ++I) {
    int *Row = Data[I];
    pthread_join(Workers[I], NULL);
#pragma omp target
    Row[0] = Row[N - 1] + 1;
#pragma omp target exit data map(from : Row[0 : N])
  }
  CHECK_EACH(Threads, Data[I][0], I + 1);
}
