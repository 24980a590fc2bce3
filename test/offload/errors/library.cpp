// What would end a program on the host stops a kernel, and says what it was.
// REQUIRES: gpu
// BUILD: %cxx -D_GLIBCXX_ASSERTIONS %s -o %t
// CHECK-DAG: [[CAUSE]]
// CHECK-DAG: ferry: error: {{.*}}library.cpp:{{[0-9]+}}: the target region
#include "check.h"
#include <array>

// RUN: %t Throws >out 2>&1 && exit 1; FileCheck %s <out -DCAUSE='threw std::out_of_range'
CASE(Throws) {
  std::array<int, 4> Items{};
  const long Index = atRunTime(4);
#pragma omp target map(Items)
  Items.at(Index) = 1;
}

// RUN: %t Asserts >out 2>&1 && exit 1; FileCheck %s <out -DCAUSE='__n < this->size()'
CASE(Asserts) {
  std::array<int, 4> Items{};
  const long Index = atRunTime(4);
#pragma omp target map(Items)
  Items[Index] = 1;
}

// RUN: %t Exits >out 2>&1 && exit 1; FileCheck %s <out -DCAUSE='device code called exit'
CASE(Exits) {
#pragma omp target
  exit(3);
}
