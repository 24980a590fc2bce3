// Target tasks wait for GCC's tasks, also with a libomp that binds its own calls to itself.
// The copy has DT_SYMBOLIC in place of DT_RELACOUNT, which is only a hint.
// REQUIRES: cpu && !address-sanitizer && !thread-sanitizer
// BUILD: gcc -fopenmp -fPIC -c %S/Inputs/gcc-task.c -o task.o
// BUILD: %cc %s task.o -o %t
// BUILD: mkdir -p bound && LC_ALL=C sed 's/\xf9\xff\xff\x6f\x00\x00\x00\x00/\x10\x00\x00\x00\x00\x00\x00\x00/' $(ldd %t | awk '/libomp.so/ {print $3}') >bound/libomp.so.5
// RUN: %t
// RUN: LD_PRELOAD="$(ldd %t | awk '/libferry.so/ {print $3}') bound/libomp.so.5" %t
#include "check.h"

void setLater(int *Value);

CASE(ARegionWaitsForGccsTask) {
  int Value = 0, Seen = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
  {
    setLater(&Value);
#pragma omp target nowait depend(in : Value) map(to : Value) map(from : Seen)
    Seen = Value + omp_is_initial_device();
  }
  CHECK_EQ(Seen, 7);
}
