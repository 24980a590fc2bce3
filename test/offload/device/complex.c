// The functions of <complex.h> in device code agree with the host's: on either side of each cut, at
// the ends of the range, and for infinities and NaNs.
// REQUIRES: gpu
// BUILD: %cc %s -o %t -lm
// RUN: %t
#include "check.h"
#include <float.h>
#include <math.h>

// check.h has variables named I.
#include <complex.h>
#undef I

#define FUNCTIONS(Each)                                                                            \
  Each(cabs) Each(carg) Each(cproj) Each(conj) Each(cexp) Each(clog) Each(csqrt) Each(csin)        \
      Each(ccos) Each(ctan) Each(csinh) Each(ccosh) Each(ctanh) Each(casin) Each(cacos)            \
          Each(catan) Each(casinh) Each(cacosh) Each(catanh)
#define NAME(Function) #Function,
#define WIDE(Function) Function(Z),
#define NARROW(Function) Function##f(Z),

static const char *const Names[] = {FUNCTIONS(NAME)};
enum { Functions = COUNT(Names), Sizes = 20, Parts = 2 * Sizes, Points = Parts * Parts };

#pragma omp declare target
__attribute__((noinline)) static void inDouble(double complex Z, double complex *Out) {
  const double complex Results[] = {FUNCTIONS(WIDE)};
  memcpy(Out, Results, sizeof Results);
}

__attribute__((noinline)) static void inFloat(float complex Z, double complex *Out) {
  const double complex Results[] = {FUNCTIONS(NARROW)};
  memcpy(Out, Results, sizeof Results);
}
#pragma omp end declare target

typedef struct {
  double Epsilon, Tiniest, Least, Most;
} Format;

/// Annex G leaves some signs open where an argument is not finite.
static int agrees(double Got, double Expected, double Error, int WithSign) {
  if (isnan(Expected) || isnan(Got))
    return isnan(Expected) && isnan(Got);
  if (WithSign && !signbit(Got) != !signbit(Expected))
    return 0;
  return fabs(Got) == fabs(Expected) || fabs(fabs(Got) - fabs(Expected)) <= Error;
}

static double finiteSize(double Part) { return isfinite(Part) ? fabs(Part) : 0; }

static void compare(double complex Z, const double complex *Got, const double complex *Expected,
                    Format Kind) {
  const int WithSign = isfinite(creal(Z)) && isfinite(cimag(Z));
  for (int F = 0; F < Functions; ++F) {
    const double Size = fmax(finiteSize(creal(Expected[F])), finiteSize(cimag(Expected[F])));
    const double Error = 16 * (Kind.Epsilon * Size + Kind.Tiniest);
    CONTEXT("%s(%g%+gi) is %.17g%+.17gi", Names[F], creal(Z), cimag(Z), creal(Expected[F]),
            cimag(Expected[F]));
    if (!agrees(creal(Got[F]), creal(Expected[F]), Error, WithSign) ||
        !agrees(cimag(Got[F]), cimag(Expected[F]), Error, WithSign))
      fail(__LINE__, "got %.17g%+.17gi", creal(Got[F]), cimag(Got[F]));
  }
}

static void tryGrid(Format Kind, int IsFloat) {
  const double Size[Sizes] = {0,
                              3 * Kind.Tiniest,
                              Kind.Least,
                              1e-9,
                              1e-3,
                              0.6,
                              0.8,
                              1,
                              1.001,
                              1 - Kind.Epsilon,
                              1.571,
                              7,
                              19.9,
                              45,
                              log(Kind.Most) + 0.3,
                              1e5,
                              1e17,
                              Kind.Most,
                              NAN,
                              INFINITY};
  static double complex Arguments[Points], Got[Points][Functions];
  for (int I = 0; I < Points; ++I) {
    const double X = Size[I % Parts / 2], Y = Size[I / Parts / 2];
    Arguments[I] = __builtin_complex(I % 2 ? -X : X, I / Parts % 2 ? -Y : Y);
  }
#pragma omp target teams distribute parallel for map(to : Arguments) map(from : Got)
  for (int I = 0; I < Points; ++I)
    IsFloat ? inFloat(Arguments[I], Got[I]) : inDouble(Arguments[I], Got[I]);

  for (int I = 0; I < Points; ++I) {
    double complex Expected[Functions];
    IsFloat ? inFloat(Arguments[I], Expected) : inDouble(Arguments[I], Expected);
    compare(Arguments[I], Got[I], Expected, Kind);
  }
}

// NVIDIA's hypot rounds DBL_MAX itself up to infinity.
CASE(Doubles) { tryGrid((Format){DBL_EPSILON, DBL_TRUE_MIN, DBL_MIN, 0.999 * DBL_MAX}, 0); }

CASE(Floats) { tryGrid((Format){FLT_EPSILON, FLT_TRUE_MIN, FLT_MIN, FLT_MAX}, 1); }

CASE(Powers) {
  enum { Count = 5 };
  const double complex Unit = _Complex_I;
  const double complex Bases[Count] = {Unit, -8, 1 + Unit, 2, 0};
  const double complex Powers[Count] = {Unit, 1.0 / 3, 4, Unit * M_PI / M_LN2, 2};
  const double complex Expected[Count] = {exp(-M_PI_2), 1 + sqrt(3) * Unit, -4, -1, 0};
  double complex Wide[Count], Narrow[Count];
#pragma omp target teams distribute parallel for map(to : Bases, Powers) map(from : Wide, Narrow)
  for (int I = 0; I < Count; ++I)
    Wide[I] = cpow(Bases[I], Powers[I]), Narrow[I] = cpowf(Bases[I], Powers[I]);
  CHECK_EACH(Count, cabs(Wide[I] - Expected[I]) < 1e-14, 1);
  CHECK_EACH(Count, cabs(Narrow[I] - Expected[I]) < 1e-5, 1);
}
