#include <omp.h>

#pragma omp declare target
int Calls = START;
#pragma omp end declare target

/// Counts its calls on the device; -1 on the host.
int countCall(void) {
  int Result = 0;
#pragma omp target map(from : Result)
  Result = omp_is_initial_device() ? -1 : ++Calls;
  return Result;
}
