// The math library in device code agrees with the host's.
// BUILD: %cc %s -o %t -lm
// RUN: %t
#include "check.h"
#include <assert.h>
#include <math.h>

enum { Points = 64 };

#define RESULTS(X, F)                                                                              \
  {sqrt(X),  sin(X),  cos(X),   exp(X),   log(X),        pow(X, 2.5), atan2(X, 2),                 \
   tanh(X),  erf(X),  fabs(-X), floor(X), fmod(X, 0.7),  fmin(X, 3),  fma(X, X, 1),                \
   sqrtf(F), sinf(F), expf(F),  logf(F),  powf(F, 1.5f), fmaxf(F, 3)}
enum { Doubles = 14, Functions = 20 };

CASE(FunctionsAgreeWithTheHost) {
  double Got[Points][Functions];
#pragma omp target teams distribute parallel for map(from : Got)
  for (int I = 0; I < Points; ++I) {
    const double X = 0.125 * (I + 1), Results[] = RESULTS(X, (float)X);
    assert(COUNT(Results) == Functions);
    memcpy(Got[I], Results, sizeof Results);
  }
  for (int I = 0; I < Points; ++I) {
    const double X = 0.125 * (I + 1), Expected[] = RESULTS(X, (float)X);
    for (int F = 0; F < Functions; ++F) {
      CONTEXT("function %d at %g", F, X);
      CHECK_NEAR(Got[I][F], Expected[F], (F < Doubles ? 1e-14 : 1e-6) * (1 + fabs(Expected[F])));
    }
  }
}

CASE(DivisionAndRootsAreCorrectlyRounded) {
  double Quotients[Points], Roots[Points];
  float Small[Points];
#pragma omp target teams distribute parallel for map(from : Quotients, Roots, Small)
  for (int I = 0; I < Points; ++I)
    Quotients[I] = 10.0 / (I + 3), Roots[I] = sqrt(I), Small[I] = 10.0f / (I + 3);
  CHECK_EACH(Points, Quotients[I], 10.0 / (I + 3));
  CHECK_EACH(Points, Roots[I], sqrt(I));
  CHECK_EACH(Points, Small[I], 10.0f / (I + 3));
}

CASE(ComplexArithmeticNeedsNoHeader) {
  double _Complex Z = __builtin_complex(1.0, 2.0), W = __builtin_complex(3.0, -4.0);
#pragma omp target map(Z, W)
  Z *= W, W = Z / W;
  CHECK(Z == __builtin_complex(11.0, 2.0));
  CHECK_NEAR(__real__ W, 1, 1e-15);
  CHECK_NEAR(__imag__ W, 2, 1e-15);
}

CASE(NotANumber) {
  double Wide = 0;
  float Narrow = 0;
#pragma omp target map(Wide, Narrow)
  Wide = nan(""), Narrow = nanf("");
  CHECK(isnan(Wide) && isnan(Narrow));
}
