// Heat spreading along a rod that is cut into slabs: what the two halo exchanges share.
#ifndef FERRY_EXAMPLES_ROD_H
#define FERRY_EXAMPLES_ROD_H

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

// A slab has cells 1 to Cells. Cells 0 and Cells + 1 are its halo: copies of its neighbours' edges.
enum { Cells = 4096, SlabSize = Cells + 2, Steps = 100 };

// Cell counts along the whole rod, whose two ends are held at 0.
static inline double firstTemperature(int Cell) { return Cell % 100; }

static inline double nextTemperature(const double *Rod, int Cell) {
  return 0.5 * Rod[Cell] + 0.25 * (Rod[Cell - 1] + Rod[Cell + 1]);
}

static inline double *newCells(int Count) {
  double *All = calloc(Count, sizeof *All);
  if (!All) {
    perror("rod");
    exit(1);
  }
  return All;
}

// Runs the same steps on the uncut rod, on the host. Answer has the slabs' cells, without halos.
static inline int checkAnswer(const double *Answer, int Slabs, const char *Workers) {
  int Length = Slabs * Cells, Wrong = 0;
  double *Rod[2] = {newCells(Length + 2), newCells(Length + 2)};
  for (int Cell = 1; Cell <= Length; ++Cell)
    Rod[0][Cell] = firstTemperature(Cell);
  for (int Step = 0; Step < Steps; ++Step)
    for (int Cell = 1; Cell <= Length; ++Cell)
      Rod[(Step + 1) % 2][Cell] = nextTemperature(Rod[Step % 2], Cell);
  for (int Cell = 1; Cell <= Length; ++Cell)
    Wrong += !(fabs(Answer[Cell - 1] - Rod[Steps % 2][Cell]) < 1e-9);
  printf("%d cells on %d %s, after %d steps, %s the host's\n", Length, Slabs, Workers, Steps,
         Wrong ? "DIFFER from" : "agree with");
  free(Rod[0]);
  free(Rod[1]);
  return Wrong != 0;
}

#endif // FERRY_EXAMPLES_ROD_H
