// Fills a table on the device: slowly as it starts, or with MENDED not at all.
#include <omp.h>

#pragma omp begin declare target
struct Table {
  int Value = 1;
  Table() {
#ifndef MENDED
    for (double Start = omp_get_wtime(); omp_get_wtime() - Start < 0.15;)
      Value = 1;
#endif
  }
};
Table Squares;
#pragma omp end declare target

int main() {
  int Value = 0;
  const double Start = omp_get_wtime();
#pragma omp target map(from : Value)
  Value = Squares.Value;
#ifdef MENDED
  // However slowly a loaded machine starts the device, much more work follows.
  const double Startup = omp_get_wtime() - Start;
#pragma omp target
  for (double Begin = omp_get_wtime(); Startup > 0.05 && omp_get_wtime() - Begin < 20 * Startup;)
    ;
#endif
  return Value == 1 && Start > 0 ? 0 : 1;
}
