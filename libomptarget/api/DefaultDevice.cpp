#include "libomptarget/api/DefaultDevice.h"

#include <string>

// libomp's.
extern "C" {
int omp_get_num_procs();
void kmp_set_defaults(const char *Settings);
}

void ferry::moveDefaultDevice(int32_t From, int32_t To) {
  // This completes libomp's start-up, after which it keeps its other settings as they are.
  omp_get_num_procs();
  if (omp_get_default_device() == From)
    omp_set_default_device(To);
  kmp_set_defaults(("OMP_DEFAULT_DEVICE=" + std::to_string(To)).c_str());
}
