// What the host must learn from any form of image: a constructor, a variable and a kernel's traits.
#include <fstream>
#include <omp.h>
#include <string>

struct Numbered {
  int Device = omp_get_device_num();
};

#pragma omp declare target
int Primes[3] = {2, 3, 5};
Numbered Here;
#pragma omp end declare target

static bool holdsLlvm() {
  std::ifstream Maps("/proc/self/maps");
  for (std::string Line; std::getline(Maps, Line);)
    if (Line.find("libLLVM") != std::string::npos)
      return true;
  return false;
}

int main() {
  Primes[2] = 0;
#pragma omp target update from(Primes)
#pragma omp target teams distribute parallel for
  for (int I = 0; I < 1 << 20; ++I)
    Primes[0] = Here.Device;
  return Primes[2] != 5 || holdsLlvm();
}
