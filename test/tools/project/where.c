#include <omp.h>

const char *where(void) {
  int OnHost = 1;
#pragma omp target map(OnHost)
  OnHost = omp_is_initial_device();
  return OnHost ? "host" : "device";
}
