// Clang gives a kernel a parameter for each variable that its own side of an #if uses.
// REQUIRES: gpu
// RUN: %stops %t OnlyTheDeviceUsesAVariable | FileCheck %s
// CHECK: ferry: {{.*}}uses variables that its host code does not
#include "check.h"

CASE(OnlyTheDeviceUsesAVariable) {
  int Value = 0;
#pragma omp target map(Value)
  {
#if defined(__NVPTX__) || defined(__SPIRV__)
    Value = 1;
#endif
  }
  CHECK_EQ(Value, 1);
}
