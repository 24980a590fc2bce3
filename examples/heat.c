// Heat spreading through a square plate with one hot edge, by explicit finite differences. The same
// steps run on the default device and in one host thread, and the two answers are compared.
//
//   ferry-cc -O3 heat.c -o heat && ./heat [cells-per-side [steps]]
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { HotEdge = 100 };
static const double Diffusion = 0.2; // The scheme is stable up to 0.25.
static const double Tolerance = 1e-9;

static double nextTemperature(const double *Plate, int Side, int Cell) {
  double Neighbours = Plate[Cell - Side] + Plate[Cell + Side] + Plate[Cell - 1] + Plate[Cell + 1];
  return Plate[Cell] + Diffusion * (Neighbours - 4 * Plate[Cell]);
}

static void stepOnDevice(double *Next, const double *Plate, int Side) {
#pragma omp target teams distribute parallel for collapse(2)
  for (int Row = 1; Row < Side - 1; ++Row)
    for (int Column = 1; Column < Side - 1; ++Column)
      Next[Row * Side + Column] = nextTemperature(Plate, Side, Row * Side + Column);
}

static void stepOnHost(double *Next, const double *Plate, int Side) {
  for (int Row = 1; Row < Side - 1; ++Row)
    for (int Column = 1; Column < Side - 1; ++Column)
      Next[Row * Side + Column] = nextTemperature(Plate, Side, Row * Side + Column);
}

// Steps alternate between two plates that lie end to end. This is the one that holds a given step.
static double *plateAt(double *Plates, int Side, int Step) {
  return Plates + Step % 2 * Side * Side;
}

static double *newPlates(int Side) {
  double *Plates = calloc(2 * (size_t)Side * Side, sizeof *Plates);
  if (!Plates) {
    perror("heat");
    exit(1);
  }
  for (int Column = 0; Column < Side; ++Column)
    plateAt(Plates, Side, 0)[Column] = plateAt(Plates, Side, 1)[Column] = HotEdge;
  return Plates;
}

static double solveOnDevice(double *Plates, int Side, int Steps) {
  double Start = omp_get_wtime();
#pragma omp target data map(tofrom : Plates[ : 2 * Side * Side])
  for (int Step = 0; Step < Steps; ++Step)
    stepOnDevice(plateAt(Plates, Side, Step + 1), plateAt(Plates, Side, Step), Side);
  return omp_get_wtime() - Start;
}

static double solveOnHost(double *Plates, int Side, int Steps) {
  double Start = omp_get_wtime();
  for (int Step = 0; Step < Steps; ++Step)
    stepOnHost(plateAt(Plates, Side, Step + 1), plateAt(Plates, Side, Step), Side);
  return omp_get_wtime() - Start;
}

static int countDisagreements(const double *First, const double *Second, int Cells) {
  int Count = 0;
  for (int Cell = 0; Cell < Cells; ++Cell)
    Count += !(fabs(First[Cell] - Second[Cell]) <= Tolerance);
  return Count;
}

static const char *whereRegionsRun(void) {
  enum { Host, Cpu, Nvidia, Intel };
  static const char *const Names[] = {"the host, without offload", "the CPU device",
                                      "an NVIDIA GPU", "an Intel GPU"};
  int Place = Host;
#pragma omp target map(from : Place)
  {
#ifdef __NVPTX__
    Place = Nvidia;
#elif defined(__SPIRV__)
    Place = Intel;
#else
    Place = omp_is_initial_device() ? Host : Cpu;
#endif
  }
  return Names[Place];
}

static int parseCount(const char *Text, int Least, int Most) {
  char *End;
  long Count = strtol(Text, &End, 10);
  if (*End || Count < Least || Count > Most) {
    fprintf(stderr, "heat: '%s' is not a number from %d to %d\n", Text, Least, Most);
    exit(1);
  }
  return (int)Count;
}

int main(int Count, char **Arguments) {
  int Side = Count > 1 ? parseCount(Arguments[1], 3, 30000) : 1024;
  int Steps = Count > 2 ? parseCount(Arguments[2], 1, 100000000) : 500;
  printf("%d x %d cells, %d steps, on %s\n", Side, Side, Steps, whereRegionsRun());

  double *Offloaded = newPlates(Side), *Serial = newPlates(Side);
  printf("offloaded: %.3f s\n", solveOnDevice(Offloaded, Side, Steps));
  printf("serial:    %.3f s\n", solveOnHost(Serial, Side, Steps));

  int Wrong = countDisagreements(plateAt(Offloaded, Side, Steps), plateAt(Serial, Side, Steps),
                                 Side * Side);
  if (Wrong)
    printf("FAILED: %d cells differ from the serial answer\n", Wrong);
  else
    printf("every cell matches the serial answer to within %g\n", Tolerance);
  free(Offloaded);
  free(Serial);
  return Wrong != 0;
}
