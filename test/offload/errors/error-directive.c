// The `error` directive, reached in device code.
// REQUIRES: gpu
#include "check.h"

// RUN: %t Warning 2>&1 | FileCheck %s --check-prefix=WARNING
// WARNING: ferry: warning: the mesh is coarse
CASE(Warning) {
  int WentOn = 0;
#pragma omp target map(WentOn)
  {
#pragma omp error at(execution) severity(warning) message("the mesh is coarse")
    WentOn = 1;
  }
  CHECK_EQ(WentOn, 1);
}

// RUN: %t Fatal >out 2>&1 && exit 1; FileCheck %s <out --check-prefix=FATAL
// FATAL-DAG: the mesh is broken
// FATAL-DAG: ferry: error:
CASE(Fatal) {
#pragma omp target
  {
#pragma omp error at(execution) severity(fatal) message("the mesh is broken")
  }
}
