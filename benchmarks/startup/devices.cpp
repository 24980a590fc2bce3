// usage: devices THREADS
// Prints the milliseconds until each of that many threads has run a region on a device of its own.
#include <cstdio>
#include <omp.h>
#include <string>

int main(int Count, char **Arguments) {
  const int Threads = Count == 2 ? std::stoi(Arguments[1]) : 0;
  if (Threads < 1 || Threads > omp_get_num_devices()) {
    std::fprintf(stderr, "give a number of threads from 1 to %d\n", omp_get_num_devices());
    return 1;
  }
  const double Began = omp_get_wtime();
#pragma omp parallel num_threads(Threads)
#pragma omp target device(omp_get_thread_num())
  {
  }
  std::printf("%.3f\n", (omp_get_wtime() - Began) * 1e3);
}
