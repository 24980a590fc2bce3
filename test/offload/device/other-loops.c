// A loop that is longer on the device than on the host, whose count the launch reports.
// RUN: %t
#include "check.h"

#ifdef __NVPTX__
enum { Width = 64 };
#else
enum { Width = 1 };
#endif

CASE(TheDevicesBoundHolds) {
  int Marks[640] = {0}, Rows = 10, Seen = 0;
#pragma omp target map(Seen)
  Seen = Width;
#pragma omp target teams distribute parallel for
  for (int I = 0; I < Rows * Width; ++I)
    Marks[I] += 1;
  CHECK_EACH(640, Marks[I], I < Rows * Seen);
}
