// Laplace's equation on a square plate with one hot edge, by Jacobi's method, in OpenACC. Ferry
// finds the parallel loops and the reduction itself; -Minfo=accel shows what it found.
//
//   ferry-cc -acc -O3 -Minfo=accel jacobi-acc.c -lm -o jacobi && ./jacobi
#include <math.h>
#include <openacc.h>
#include <stdio.h>

enum { Side = 256, HotEdge = 100 };
static const double Tolerance = 0.02;
static double Plate[Side][Side], Next[Side][Side];

// Returns the largest change of a cell.
static double sweep(void) {
  double Change = 0;
#pragma acc kernels present(Plate, Next)
  {
    for (int Row = 1; Row < Side - 1; ++Row)
      for (int Column = 1; Column < Side - 1; ++Column) {
        Next[Row][Column] = 0.25 * (Plate[Row - 1][Column] + Plate[Row + 1][Column] +
                                    Plate[Row][Column - 1] + Plate[Row][Column + 1]);
        Change = fmax(Change, fabs(Next[Row][Column] - Plate[Row][Column]));
      }
    for (int Row = 1; Row < Side - 1; ++Row)
      for (int Column = 1; Column < Side - 1; ++Column)
        Plate[Row][Column] = Next[Row][Column];
  }
  return Change;
}

int main(void) {
  int OnHost = 1;
#pragma acc serial copyout(OnHost)
  OnHost = acc_on_device(acc_device_host);

  for (int Column = 0; Column < Side; ++Column)
    Plate[0][Column] = HotEdge;
  int Sweeps = 1;
#pragma acc data copy(Plate) create(Next)
  while (sweep() > Tolerance)
    ++Sweeps;
  printf("%d sweeps on %s; ten cells from the hot edge it is %.4f degrees\n", Sweeps,
         OnHost ? "the host" : "a device", Plate[10][Side / 2]);
  return 0;
}
