// Calls between two files: a cycle of them, and a local that another file's region shares.
// BUILD: %cc -DOTHER -c %s -o other.o && %cc %s other.o -o %t
// RUN: %t
#pragma omp begin declare target
int down(int Depth);
int up(int Depth);
void fillInParallel(int *Row, int Count);

#ifdef OTHER
int up(int Depth) {
  volatile int Frame[16] = {Depth};
  return down(Depth - 1) + (Frame[0] == Depth);
}

void fillInParallel(int *Row, int Count) {
#pragma omp parallel for
  for (int I = 0; I < Count; ++I)
    Row[I] = I;
}
#else
int down(int Depth) { return Depth ? up(Depth) : 0; }
#endif
#pragma omp end declare target

#ifndef OTHER
#include "check.h"

CASE(Recursion) {
  int Depth = atRunTime(30);
#pragma omp target map(Depth)
  Depth = down(Depth);
  CHECK_EQ(Depth, 30);
}

CASE(SharedLocal) {
  int Last[4];
#pragma omp target teams distribute map(from : Last)
  for (int Team = 0; Team < 4; ++Team) {
    int Row[50];
    fillInParallel(Row, 50);
    Last[Team] = Row[49];
  }
  CHECK_EACH(4, Last[I], 49);
}
#endif
