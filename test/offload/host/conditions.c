// Clauses that only Clang 22 passes on. test/compiler/refusals.c has them with Clang 19.
// REQUIRES: clang22
// BUILD: %cc -fopenmp-version=60 %s -o %t
// RUN: %t
#include "check.h"

#ifndef __clang_analyzer__ // clang-tidy reads these programs as OpenMP 5.1.
CASE(RegionWithAFalseNowaitHasEnded) {
  static int Done;
#pragma omp target nowait(atRunTime(0)) map(Done)
  Done = 1;
  CHECK_EQ(*(volatile int *)&Done, 1);
#pragma omp taskwait
}
#endif

CASE(ConditionalLastprivate) {
  int Last = -1;
#pragma omp target map(Last)
#pragma omp parallel for lastprivate(conditional : Last)
  for (int I = 0; I < 1000; ++I)
    if (I % 100 == 17 && I < 400)
      Last = I;
  CHECK_EQ(Last, 317);
}
