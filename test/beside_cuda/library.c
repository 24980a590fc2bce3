// What pytorch.py calls.
#include <omp.h>

void addOnHost(double *Data, int Length, double Term) {
#pragma omp target teams distribute parallel for map(Data[ : Length]) nowait
  for (int I = 0; I < Length; ++I)
    Data[I] += omp_is_initial_device() ? 0 : Term;
#pragma omp taskwait
}

double sumOnDevice(const double *Data, int Length) {
  double Sum = 0;
#pragma omp target teams distribute parallel for is_device_ptr(Data) reduction(+ : Sum)
  for (int I = 0; I < Length; ++I)
    Sum += Data[I];
  return Sum;
}
