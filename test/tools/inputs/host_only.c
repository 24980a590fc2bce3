// Prints the size of a team: 3 with OpenMP, 1 without.
#include <stdio.h>
#ifdef _OPENMP
#include <omp.h>
#endif

int main(void) {
  int Threads = 1;
#ifdef _OPENMP
#pragma omp parallel num_threads(3)
#pragma omp single
  Threads = omp_get_num_threads();
#endif
  printf("%d\n", Threads);
}
