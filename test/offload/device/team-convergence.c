// A team reads what its own parallel regions have written.
// RUN: %t
#include "check.h"

CASE(ATeamRepeatsARegionUntilItsSumIsLargeEnough) {
  int Rounds[4] = {0}, Width = 40;
#pragma omp target teams map(Rounds)
  {
    double Sum = 0;
#pragma omp distribute
    for (int Row = 0; Row < 4; ++Row)
      for (Sum = 0; Sum < 100 && Rounds[Row] < 9; ++Rounds[Row]) {
        Sum = 0;
#pragma omp parallel for reduction(+ : Sum)
        for (int I = 0; I < Width; ++I)
          Sum += Rounds[Row];
      }
  }
  CHECK_EACH(4, Rounds[I], 4);
}
