// Four kernels with one limit each, for `ferry run --kernels` to name, and the last two again as
// its advice would have them. Prints the times of all but the first. See docs/profiling.md.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { Side = 8192, Cells = Side * Side };
static float *In, *Out;

static void bandwidth(void) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < Cells; ++I)
    In[I] = 1, Out[I] = 0;
}

static void arithmetic(void) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < Cells; ++I) {
    double Value = In[I];
    for (int Step = 0; Step < 200; ++Step)
      Value = 0.5 * Value + 1;
    Out[I] = (float)Value;
  }
}

static void uncoalesced(void) {
#pragma omp target teams distribute parallel for collapse(2)
  for (int Column = 0; Column < Side; ++Column)
    for (int Row = 0; Row < Side; ++Row)
      Out[Row * Side + Column] = 2 * In[Row * Side + Column];
}

static void coalesced(void) {
#pragma omp target teams distribute parallel for collapse(2)
  for (int Row = 0; Row < Side; ++Row)
    for (int Column = 0; Column < Side; ++Column)
      Out[Row * Side + Column] = 2 * In[Row * Side + Column];
}

static void fewThreads(void) {
#pragma omp target teams distribute parallel for num_teams(8)
  for (int I = 0; I < Cells; ++I)
    Out[I] = In[I] + 1;
}

static void manyThreads(void) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < Cells; ++I)
    Out[I] = In[I] + 1;
}

/// Returns how many cells are wrong.
static int measure(const char *Name, void (*Kernel)(void)) {
  bandwidth();
  Kernel();
  const double Start = omp_get_wtime();
  Kernel();
  printf("%s: %.0f us\n", Name, 1e6 * (omp_get_wtime() - Start));
  int Wrong = 0;
#pragma omp target teams distribute parallel for reduction(+ : Wrong)
  for (int I = 0; I < Cells; ++I)
    Wrong += Out[I] != 2;
  return Wrong;
}

int main(void) {
  In = malloc(Cells * sizeof *In);
  Out = malloc(Cells * sizeof *Out);
#pragma omp target enter data map(alloc : In[ : Cells], Out[ : Cells])
  int Wrong = measure("arithmetic", arithmetic);
  Wrong += measure("uncoalesced", uncoalesced);
  Wrong += measure("coalesced", coalesced);
  Wrong += measure("few threads", fewThreads);
  Wrong += measure("many threads", manyThreads);
#pragma omp target exit data map(delete : In[ : Cells], Out[ : Cells])
  return Wrong != 0;
}
