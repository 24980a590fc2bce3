// A section whose step or length Clang loses is refused, and not taken for another.
#include "check.h"

static int Line[100], Grid[10][10];

// RUN: %stops %t VariableStep | FileCheck %s --check-prefix=STEP
// STEP: ferry: {{.*}}'Line[0:4:Step]'{{.*}}omp_target_memcpy_rect
CASE(VariableStep) {
  int Step = atRunTime(2);
#pragma omp target data map(Line)
  {
#pragma omp target update to(Line[0 : 4 : Step])
  }
}

// RUN: %stops %t StepWithoutLength | FileCheck %s --check-prefix=LENGTH
// LENGTH: ferry: {{.*}}'Grid[0:2][1::2]'{{.*}}length
CASE(StepWithoutLength) {
#pragma omp target data map(Grid)
  {
#pragma omp target update from(Grid[0 : 2][1 : : 2])
  }
}

// RUN: %stops %t NegativeLength | FileCheck %s --check-prefix=NEGATIVE
// NEGATIVE: ferry: {{.*}}negative
CASE(NegativeLength) {
#pragma omp target data map(Line)
  {
#pragma omp target update to(Line[50 : atRunTime(-4) : 2])
  }
}

// Clang also forgets the second subscript here, and would ask for whole rows.
// RUN: %stops %t PartsOfRows | FileCheck %s --check-prefix=ROWS
// ROWS: ferry: {{.*}}'Grid[0:2:{{.*}}omp_target_memcpy_rect
CASE(PartsOfRows) {
  int Two = atRunTime(2);
#pragma omp target data map(Grid)
  {
#if __clang_major__ >= 22
#pragma omp target update to(Grid[0 : 2 : Two][Two : 2])
#else
#pragma omp target update to(Grid[0 : 2 : 2][Two : 2])
#endif
  }
}
