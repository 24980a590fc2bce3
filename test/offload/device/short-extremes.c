// LLVM clamps a narrow loop bound with a 16-bit maximum, and then compares the result with zero:
// see compiler/nvptx/PtxRepairs.h.
// RUN: %t
#include "check.h"
#include <stdint.h>

enum { Width = 62, Slots = 2048 };

typedef struct {
  uint16_t Part[3];
} Parts;
#pragma omp declare reduction(merge:Parts : omp_out.Part[0] += omp_in.Part[0],                     \
                                  omp_out.Part[1] += omp_in.Part[1],                               \
                                  omp_out.Part[2] += omp_in.Part[2]) initializer(omp_priv = {{0}})

static volatile int8_t Length = 30;
static volatile int Tasks = 50;

// The fault depends on what else the register has held, hence the other work.
CASE(TriangleOfTasksWithAnEightBitBound) {
  static uint64_t Cells[Slots];
  uint64_t *Out = Cells;
  int8_t Side = Length;
  uint16_t Mask = 127, Factor = Length, Table[3] = {4, 5, 6};
  Parts Total = {{0}};
  uint8_t Bins[3] = {0};
  int Count = Tasks;
#pragma omp target map(Out[0 : Slots], Mask, Total, Bins)
#pragma omp taskloop num_tasks(Count) reduction(& : Mask) reduction(merge : Total) shared(Bins)    \
    firstprivate(Factor, Table) collapse(2)
  for (int8_t Row = 0; Row < Side; ++Row)
    for (int8_t Column = 0; Column < Side - Row; ++Column) {
      const uint64_t Slot = (uint64_t)Row * Width + Column;
      const uint32_t Value = (Slot + Row + Column + 1) * 0x9e3779b97f4a7c15 >> 40;
      Out[Slot % Slots] += Value;
#pragma omp atomic
      Bins[Value % 3] |= (int)(Value % 5);
      Out[Slot] += Factor * Table[Value % 3];
      Mask &= ~(Value % 32 ? 0 : 1 << Value % 7);
      Total.Part[Value % 3] += Value;
    }
  CHECK_EACH(Slots, Out[I] != 0, I / Width + I % Width < Side);
}
