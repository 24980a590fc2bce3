#include <mpi.h>
#include <omp.h>
#include <stdio.h>

int main(int Count, char **Words) {
  MPI_Init(&Count, &Words);
  int OnDevice = 0;
#pragma omp target map(OnDevice)
  OnDevice = !omp_is_initial_device();
  int Total = 0;
  MPI_Allreduce(&OnDevice, &Total, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  printf("%d\n", Total);
  return MPI_Finalize();
}
