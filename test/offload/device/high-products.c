// A quotient by a constant is the high word of a product: see compiler/nvptx/PtxRepairs.h.
// RUN: %t
#include "check.h"
#include <stdint.h>

enum { Count = 256 };

CASE(QuotientLessANumberWhoseLowWordIsZero) {
  uint8_t Small[Count];
  int64_t Large[Count];
  for (int I = 0; I < Count; ++I) {
    Small[I] = I;
    Large[I] = (int64_t)(I % 3) << 32;
  }
#pragma omp target teams distribute parallel for map(to : Small) map(Large)
  for (int I = 0; I < Count; ++I)
    Large[I] = (uint32_t)Small[I] / 7 - Large[I];
  CHECK_EACH(Count, Large[I], I / 7 - ((int64_t)(I % 3) << 32));
}
