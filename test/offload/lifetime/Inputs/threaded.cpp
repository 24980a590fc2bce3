// A library whose constructor leaves its first region to another thread, as $WAY says.
#include <cstdlib>
#include <omp.h>
#include <string>
#include <thread>

namespace {

int onDevice() {
  int Is = 0;
#pragma omp target teams distribute parallel for reduction(+ : Is)
  for (int I = 0; I < 1; ++I)
    Is += !omp_is_initial_device();
  return Is;
}

int offload(const std::string &Way) {
  int Is = 0;
  if (Way == "thread") {
    std::thread([&] { Is = onDevice(); }).join();
  } else if (Way == "team") {
#pragma omp parallel num_threads(2)
#pragma omp masked filter(1)
    Is = onDevice();
  } else {
#pragma omp parallel num_threads(2)
#pragma omp masked filter(1)
#pragma omp taskgroup
    {
#pragma omp task depend(out : Is) shared(Is)
      Is = -1;
#pragma omp target map(Is) nowait depend(inout : Is)
      Is += omp_is_initial_device() ? 1 : 2;
    }
  }
  return Is;
}

} // namespace

extern "C" {
int RanOnDevice;
}

[[gnu::constructor]] static void start() { RanOnDevice = offload(std::getenv("WAY")); }
