// The time of one launch on present data. Run it plainly and under `ferry run`, and subtract.
#include <omp.h>
#include <stdio.h>

enum { Count = 256, Rounds = 9, Launches = 2000 };
static float Data[Count];

int main(void) {
  double Best = 1;
#pragma omp target data map(tofrom : Data)
  for (int Round = 0; Round < Rounds; ++Round) {
    const double Start = omp_get_wtime();
    for (int Launch = 0; Launch < Launches; ++Launch) {
#pragma omp target teams distribute parallel for
      for (int I = 0; I < Count; ++I)
        Data[I] += 1;
    }
    const double Each = (omp_get_wtime() - Start) / Launches;
    Best = Each < Best ? Each : Best;
  }
  printf("%.2f us a launch, in the best of %d rounds\n", 1e6 * Best, Rounds);
  return Data[0] != Rounds * Launches;
}
