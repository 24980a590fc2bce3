// gdb stops at a line of a region on the CPU device, and shows its frames and variables.
// REQUIRES: cpu
// BUILD: %cc -O0 -g %s -o %t
// RUN: gdb -nx -batch -iex 'set debuginfod enabled off' -ex 'set breakpoint pending on' \
// RUN:   -ex "break debugger.c:$(grep -n '// Stop$' %s | cut -d: -f1)" -ex run -ex backtrace \
// RUN:   -ex up -ex 'print Data[0]@3' -ex 'print OnHost' -ex continue %t 2>&1 | FileCheck %s
#include <omp.h>

// CHECK: Breakpoint 1{{.*}} scale (Value=2, Factor=7) at {{.*}}debugger.c:[[#@LINE+2]]
static int scale(int Value, int Factor) {
  return Value * Factor; // Stop
}

// CHECK: #0 {{ *}}scale (Value=2, Factor=7)
// CHECK: #1 {{.*}}__omp_offloading_{{.*}}_main_{{.*}} at {{.*}}debugger.c:[[#@LINE+10]]
// CHECK: $1 = {1, 2, 9}
// CHECK: $2 = {{.*}} 0
// CHECK: exited normally
int main(void) {
  int Values[3] = {1, 2, 3}, *Data = Values, OnHost = 1;
#pragma omp target map(Data[0 : 3], OnHost)
  {
    OnHost = omp_is_initial_device();
    Data[2] = 9;
    Data[1] = scale(Data[1], 7);
  }
  return Values[1] != 14;
}
