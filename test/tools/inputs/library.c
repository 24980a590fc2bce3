// Holds a region that calls a device function from another file.
#include <omp.h>

#pragma omp begin declare target
double hypotenuse(double First, double Second);
#pragma omp end declare target

double hypotenuseOnDevice(double First, double Second) {
  double Result = -1;
#pragma omp target map(tofrom : Result)
  if (!omp_is_initial_device())
    Result = hypotenuse(First, Second);
  return Result;
}
