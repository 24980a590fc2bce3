// The `iterator` modifier of a data construct.
// BUILD: %cc -fopenmp-version=52 %s -o %t
// RUN: %t
#include "check.h"

#ifndef __clang_analyzer__ // clang-tidy lacks Ferry's plugin, without which Clang rejects this.
CASE(EachRowIsMapped) {
  int Cells[3][4] = {{0}}, *Rows[3] = {Cells[0], Cells[1], Cells[2]}, Count = atRunTime(3);
#pragma omp target enter data map(iterator(J = 0 : Count : 2), to : Rows[J][0 : 4])
  CHECK_EACH(3, isPresent(Cells[I]), I != 1);
#pragma omp target exit data map(iterator(J = 0 : Count), release : Rows[J][0 : 4])
  CHECK_EACH(3, isPresent(Cells[I]), 0);
}
#endif

#if __clang_major__ >= 22 // Clang 19 does not parse this.
CASE(EachElementIsUpdated) {
  int Line[9] = {0};
#pragma omp target data map(to : Line)
  {
    memset(Line, -1, sizeof Line);
#pragma omp target update from(iterator(J = 7 : 0 : -3) : Line[J])
  }
  CHECK_EACH(9, Line[I], I % 3 == 1 ? 0 : -1);
}
#endif
