#include "libomptarget/process/DefaultDevice.h"

#include <string>

extern "C" void kmp_set_defaults(const char *Settings);

void ferry::moveDefaultDevice(int32_t From, int32_t To) {
  if (omp_get_default_device() == From)
    omp_set_default_device(To);
  kmp_set_defaults(("OMP_DEFAULT_DEVICE=" + std::to_string(To)).c_str());
}
