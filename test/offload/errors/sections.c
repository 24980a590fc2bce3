// A section with gaps and a negative length is refused.
#include "check.h"

static int Line[100];

// RUN: %stops %t NegativeLength | FileCheck %s --check-prefix=NEGATIVE
// NEGATIVE: ferry: {{.*}}negative
CASE(NegativeLength) {
#pragma omp target data map(Line)
  {
#pragma omp target update to(Line[50 : atRunTime(-4) : 2])
  }
}
