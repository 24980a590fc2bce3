// Times a sparse matrix's product with a vector, for rows of several lengths. See docs/openacc.md.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef LEVELS
#define LEVELS gang worker
#endif

/// Returns the number of wrong rows.
static int run(int Rows, int Length) {
  enum { Rounds = 10 };
  const long Entries = (long)Rows * Length;
  int *Starts = calloc(Rows + 1, sizeof *Starts), *Columns = calloc(Entries, sizeof *Columns);
  double *A = calloc(Entries, sizeof *A), *X = calloc(Rows + Length, sizeof *X);
  double *Y = calloc(Rows, sizeof *Y), Time = 0;
  for (int Row = 0; Row <= Rows; ++Row)
    Starts[Row] = Row * Length;
  for (long K = 0; K < Entries; ++K)
    Columns[K] = (int)(K / Length + K % Length), A[K] = X[Columns[K]] = 1;
#pragma acc data copyin(Starts[0 : Rows + 1], Columns[0 : Entries], A[0 : Entries],                \
                        X[0 : Rows + Length]) copy(Y[0 : Rows])
  for (int Round = 0; Round <= Rounds; ++Round) {
    if (Round == 1)
      Time = omp_get_wtime();
#pragma acc parallel loop LEVELS
    for (int Row = 0; Row < Rows; ++Row) {
      double Sum = 0;
#pragma acc loop vector reduction(+ : Sum)
      for (int K = Starts[Row]; K < Starts[Row + 1]; ++K)
        Sum += A[K] * X[Columns[K]];
      Y[Row] += Sum;
    }
    if (Round == Rounds)
      Time = omp_get_wtime() - Time;
  }
  printf("%d rows of %d: %.1f us\n", Rows, Length, 1e6 * Time / Rounds);
  int Wrong = 0;
  for (int Row = 0; Row < Rows; ++Row)
    Wrong += Y[Row] != (Rounds + 1.0) * Length;
  free(Starts), free(Columns), free(A), free(X), free(Y);
  return Wrong;
}

int main(void) {
  return run(1000000, 27) || run(100000, 200) || run(14000, 130) || run(4000, 5000) ||
         run(200, 100000);
}
