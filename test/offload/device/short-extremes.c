// LLVM clamps a narrow loop bound with a 16-bit maximum, and then compares the result with zero:
// see compiler/nvptx/NarrowTypes.h.
// RUN: %t
#include "check.h"
#include <stdint.h>

enum { Width = 64, Slots = Width * Width };

static volatile int8_t Length = 30;

CASE(TriangleOfTasksWithAnEightBitBound) {
  int8_t Side = Length;
  int Tasks = Side + 20, Visits[Slots] = {0};
  uint16_t Total = 0;
#pragma omp target map(tofrom : Visits, Total)
#pragma omp taskloop num_tasks(Tasks) reduction(+ : Total) shared(Visits) collapse(2)
  for (int8_t Row = 0; Row < Side; ++Row)
    for (int8_t Column = 0; Column < Side - Row; ++Column)
      ++Visits[Row * Width + Column], ++Total;
  CHECK_EACH(Slots, Visits[I], I / Width + I % Width < Side);
  CHECK_EQ(Total, Side * (Side + 1) / 2);
}
