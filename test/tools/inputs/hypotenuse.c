// A device function that needs the math library.
#include <math.h>

#pragma omp begin declare target
double hypotenuse(double First, double Second) { return hypot(First, Second); }
#pragma omp end declare target
