// A Jacobi solver as it is often first ported: right, but slow. Let Ferry find out why.
//
//   ferry-cc -O3 wasteful.c -o wasteful && ferry run --deep --out profile -- ./wasteful
#include <math.h>
#include <stdio.h>

enum { Side = 512, Cells = Side * Side, Steps = 100, StepsPerCheck = 10 };
static double Old[Cells], New[Cells], Source[Cells];

static void relax(void) {
#pragma omp target teams distribute parallel for collapse(2) map(to : Old, Source) map(New)
  for (int Row = 1; Row < Side - 1; ++Row)
    for (int Column = 1; Column < Side - 1; ++Column) {
      int Cell = Row * Side + Column;
      double Neighbours = Old[Cell - Side] + Old[Cell + Side] + Old[Cell - 1] + Old[Cell + 1];
      New[Cell] = (Neighbours + Source[Cell]) / 4;
    }
}

static double largestChange(void) {
  double Largest = 0;
#pragma omp target map(tofrom : Largest)
  for (int Cell = 0; Cell < Cells; ++Cell) {
    double Change = fabs(New[Cell] - Old[Cell]);
    Largest = Change > Largest ? Change : Largest;
  }
  return Largest;
}

static void advance(void) {
#pragma omp target teams distribute parallel for
  for (int Cell = 0; Cell < Cells; ++Cell)
    Old[Cell] = New[Cell];
}

int main(void) {
  Source[Cells / 2 + Side / 2] = 1;
  double Change = 0;
  for (int Step = 1; Step <= Steps; ++Step) {
    relax();
    if (Step % StepsPerCheck == 0)
      Change = largestChange();
    advance();
  }
  printf("after %d steps, cells change by up to %.6f\n", Steps, Change);
  return 0;
}
