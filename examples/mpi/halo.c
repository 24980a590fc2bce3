// A halo exchange over MPI. Each rank keeps a slab of a rod on its default device, and only the
// edges pass through the host. FERRY_BIND=rank spreads a node's ranks over its devices.
//
//   OMPI_CC=ferry-cc mpicc -O3 halo.c -o halo && FERRY_BIND=rank mpirun -n 4 ./halo
#include "../rod.h"

#include <mpi.h>
#include <omp.h>

static void exchangeHalos(double *Slab, int Rank, int Ranks) {
  int Left = Rank > 0 ? Rank - 1 : MPI_PROC_NULL;
  int Right = Rank + 1 < Ranks ? Rank + 1 : MPI_PROC_NULL;
#pragma omp target update from(Slab[1])
#pragma omp target update from(Slab[Cells])
  MPI_Sendrecv(&Slab[1], 1, MPI_DOUBLE, Left, 0, &Slab[Cells + 1], 1, MPI_DOUBLE, Right, 0,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Sendrecv(&Slab[Cells], 1, MPI_DOUBLE, Right, 0, &Slab[0], 1, MPI_DOUBLE, Left, 0,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#pragma omp target update to(Slab[0])
#pragma omp target update to(Slab[Cells + 1])
}

static void advance(double *Next, const double *Present) {
#pragma omp target teams distribute parallel for
  for (int Cell = 1; Cell <= Cells; ++Cell)
    Next[Cell] = nextTemperature(Present, Cell);
}

static void reportDevice(int Rank) {
  int Device = -1;
#pragma omp target map(from : Device)
  Device = omp_is_initial_device() ? -1 : omp_get_device_num();
  if (Device < 0)
    printf("rank %d ran on the host\n", Rank);
  else
    printf("rank %d ran on device %d of %d\n", Rank, Device, omp_get_num_devices());
}

int main(int Count, char **Arguments) {
  int Rank = 0, Ranks = 0;
  MPI_Init(&Count, &Arguments);
  MPI_Comm_rank(MPI_COMM_WORLD, &Rank);
  MPI_Comm_size(MPI_COMM_WORLD, &Ranks);

  // Steps alternate between two copies of the slab, which lie end to end.
  double *Slabs = newCells(2 * SlabSize);
  for (int Cell = 1; Cell <= Cells; ++Cell)
    Slabs[Cell] = firstTemperature(Rank * Cells + Cell);
#pragma omp target data map(Slabs[0 : 2 * SlabSize])
  for (int Step = 0; Step < Steps; ++Step) {
    double *Present = Slabs + Step % 2 * SlabSize;
    exchangeHalos(Present, Rank, Ranks);
    advance(Slabs + (Step + 1) % 2 * SlabSize, Present);
  }
  reportDevice(Rank);

  double *Answer = Rank == 0 ? newCells(Ranks * Cells) : NULL;
  MPI_Gather(Slabs + Steps % 2 * SlabSize + 1, Cells, MPI_DOUBLE, Answer, Cells, MPI_DOUBLE, 0,
             MPI_COMM_WORLD);
  int Status = Rank == 0 ? checkAnswer(Answer, Ranks, Ranks == 1 ? "rank" : "ranks") : 0;
  free(Answer);
  free(Slabs);
  MPI_Finalize();
  return Status;
}
