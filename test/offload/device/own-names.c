// CUDA's maths library has names that C leaves to the program.
// BUILD: %cc %s -o %t -lm
// BUILD: %cxx -x c++ %s -o %t-cxx
// RUN: %t && %t-cxx
#ifndef __cplusplus // Whose library undefines it.
#define max(A, B) ((A) > (B) ? (A) : (B))
#endif
#define umax(A, B) ((A) > (B) ? (A) : (B))
#define powi(A, B) 5

#include "check.h"

#include <math.h>

static const int umin = 3;
static double min(double A, double B) { return A < B ? A : B; }
static float erfinvf(float X) { return X + 1; }
static double norm(int Count, const double *Parts) {
  double Sum = 0;
  for (int I = 0; I < Count; ++I)
    Sum += fabs(Parts[I]);
  return Sum;
}

CASE(TheProgramsOwnFunctionsVariablesAndMacrosStand) {
  double Got[5];
#pragma omp target map(from : Got)
  {
    const double Parts[] = {3, -4};
    Got[0] = norm(2, Parts);
    Got[1] = erfinvf(0.5F);
    Got[2] = min(1.5, 2.5) + umin;
    Got[3] = umax(1.5, 2.5);
    Got[4] = powi(2, 2);
  }
  const double Expected[] = {7, 1.5, 4.5, 2.5, 5};
  CHECK_EACH(5, Got[I], Expected[I]);
}
