// Atomics on numbers that no GPU instruction takes.
// BUILD: %cc %s -o %t -latomic
// RUN: %t
#include "check.h"

CASE(ComplexNumbersAreUpdatedWhole) {
  enum { Trips = 700 };
  double _Complex Wide = 1;
  float _Complex Narrow = 0;
  int Seen[Trips] = {0};
#pragma omp target teams distribute parallel for map(Wide, Narrow, Seen)
  for (int I = 0; I < Trips; ++I) {
    float _Complex Old;
#pragma omp atomic
    Wide += __builtin_complex(1.0, 2.0);
#pragma omp atomic capture
    {
      Old = Narrow;
      Narrow += __builtin_complex(1.0F, -1.0F);
    }
    Seen[(int)__real__ Old] = __imag__ Old == -__real__ Old;
  }
  CHECK(__real__ Wide == Trips + 1 && __imag__ Wide == 2 * Trips);
  CHECK_EACH(Trips, Seen[I], 1);
}

#pragma omp begin declare target
static int count(double _Complex *Calls) {
#pragma omp atomic
  *Calls += 1;
  return 1;
}
#pragma omp end declare target

CASE(OperandsMayHoldAtomicsOfTheirOwn) {
  enum { Trips = 300 };
  double _Complex Calls = 0, Sums[2] = {0}, Olds[Trips] = {0};
#pragma omp target teams distribute parallel for map(Calls, Sums, Olds)
  for (int I = 0; I < Trips; ++I) {
#pragma omp atomic
    Sums[count(&Calls)] += I % 3 ? 0 : count(&Calls);
#pragma omp atomic capture
    Olds[I * count(&Calls)] = Sums[0] = Sums[0] + 2 * count(&Calls);
  }
  CHECK(Sums[0] == 2 * Trips && Sums[1] == Trips / 3 && Calls == 3 * Trips + Trips / 3);
  CHECK_EACH(Trips, __real__ Olds[I] >= 2, 1);
}
