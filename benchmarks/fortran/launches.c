// Times a launch on three present arrays, as the twin of launches.f90. See docs/fortran.md.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  enum { Length = 1024, Rounds = 9, Launches = 2000 };
  double *A = calloc(Length, sizeof *A), *B = calloc(Length, sizeof *B);
  double *C = calloc(Length, sizeof *C), Best = 1;
  for (int I = 0; I < Length; ++I)
    B[I] = C[I] = 1;
#pragma omp target data map(A[ : Length]) map(to : B[ : Length], C[ : Length])
  for (int Round = 0; Round < Rounds; ++Round) {
    const double Start = omp_get_wtime();
    for (int Launch = 0; Launch < Launches; ++Launch) {
#pragma omp target teams distribute parallel for
      for (int I = 0; I < Length; ++I)
        A[I] += B[I] * C[I];
    }
    const double Each = (omp_get_wtime() - Start) / Launches;
    Best = Each < Best ? Each : Best;
  }
  printf("%.2f us a launch\n", 1e6 * Best);
  const int Wrong = A[Length - 1] != Rounds * Launches;
  free(A), free(B), free(C);
  return Wrong;
}
