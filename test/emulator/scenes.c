// Kernels for emulator_test.py. The argument names one.
#include <omp.h>
#include <ompx.h>
#include <stdio.h>
#include <string.h>

static void sum(void) {
  long Sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : Sum)
  for (int I = 0; I < 100000; ++I)
    Sum += I;
  printf("%ld\n", Sum);
}

static void neighbours(void) {
  int Row[64] = {0}, Wrong[1] = {0};
#pragma omp target data map(Row, Wrong)
#pragma omp target parallel num_threads(64)
  {
    const int Next = (omp_get_thread_num() + 1) % 64;
    Row[omp_get_thread_num()] = 1;
#pragma omp barrier
#pragma omp atomic
    Wrong[0] += Row[Next] != 1;
  }
  printf("%d wrong\n", Wrong[0]);
}

static void order(void) {
#pragma omp target teams num_teams(4) thread_limit(8)
#pragma omp parallel
  printf("%d\n", (8 * omp_get_team_num()) + omp_get_thread_num());
}

static void deadlock(void) {
#pragma omp target teams ompx_bare num_teams(1) thread_limit(32)
  if (ompx_thread_id(0) == 0)
    ompx_sync_block_acq_rel();
  else
    ompx_ballot_sync(~0U, 1);
}

static void runaway(void) {
  volatile int Flag[1] = {1};
#pragma omp target
  while (Flag[0]) {
  }
}

static void misaligned(void) {
  long Words[2] = {0};
  const volatile int Offset = 4;
#pragma omp target
  *(volatile long *)((char *)Words + Offset) = 1;
}

static void unmapped(void) {
  long Word = 0;
  const long Address = (long)&Word;
#pragma omp target
  *(volatile long *)Address = 1;
}

int main(int Count, char **Words) {
#define SCENE(Name)                                                                                \
  if (Count > 1 && strcmp(Words[1], #Name) == 0)                                                   \
  Name()
  SCENE(sum);
  SCENE(neighbours);
  SCENE(order);
  SCENE(deadlock);
  SCENE(runaway);
  SCENE(misaligned);
  SCENE(unmapped);
  return 0;
}
