// A library whose constructor and destructor wait for a `nowait` region.
#include <omp.h>
#include <stdlib.h>

__attribute__((constructor, destructor)) static void offload(void) {
  int OnDevice = 0;
#pragma omp target map(OnDevice) nowait
  OnDevice = !omp_is_initial_device();
#pragma omp taskwait
  if (!OnDevice)
    abort();
}
