// The C library's smaller parts, with and without the compiler's knowledge of them.
// BUILD: %cc %s -lm -o %t && %cc -fno-builtin %s -lm -o %t.plain
// RUN: for Program in %t %t.plain; do $Program >out 2>err || { cat err; exit 1; }; \
// RUN:   FileCheck %s <out && FileCheck %s --check-prefix=ERROR <err || exit 1; done
#include "check.h"

#include <complex.h>
#include <ctype.h>
#include <math.h>

#define CLASSES(Letter)                                                                            \
  (!isalpha(Letter) + 2 * !isdigit(Letter) + 4 * !isspace(Letter) + 8 * !ispunct(Letter) +         \
   16 * !(isxdigit)(Letter) + 32 * !isupper(Letter) + 64 * toupper(Letter) +                       \
   16384 * tolower(Letter))

CASE(Characters) {
  int Got[129];
#pragma omp target parallel for map(from : Got)
  for (int Letter = EOF; Letter < 128; ++Letter)
    Got[Letter + 1] = CLASSES(Letter);
  for (int Letter = EOF; Letter < 128; ++Letter)
    CHECK_EQ(Got[Letter + 1], CLASSES(Letter));
}

CASE(MathsByOtherNames) {
  double Two = atRunTime(2), Got[3];
#pragma omp target map(from : Got)
  {
    const double complex Z = __builtin_complex(Two, 3.0);
    Got[0] = __builtin_exp(Two) + __builtin_pow(Two, Two + 1);
    Got[1] = __builtin_logf(Two) + fabs(-Two) + abs((int)-Two);
    Got[2] = creal(Z) + 10 * cimag(conj(Z));
  }
  CHECK_NEAR(Got[0], exp(2) + 8, 1e-12);
  CHECK_NEAR(Got[1], log(2) + 4, 1e-6);
  CHECK_EQ(Got[2], -28);
}

CASE(RandomNumbers) {
  int Repeats = 0, Low = 0, Outside = 0;
#pragma omp target map(Repeats, Low, Outside)
  {
    srand(5);
    const int First = rand();
    for (int Draw = 0; Draw < 1000; ++Draw) {
      const int Next = rand();
      Low += Next < RAND_MAX / 2, Outside += Next < 0;
    }
    srand(5);
    Repeats = rand() == First;
  }
  CHECK(Repeats && !Outside);
  CHECK_IN(Low, 400, 600);
}

#ifndef TEST_SPIRV
CASE(WideIntegers) {
  __int128 Given = -((__int128)atRunTime(3) << 100), Back;
  double Real;
  float Rounded;
#pragma omp target map(from : Back, Real, Rounded)
  Real = Given, Back = Real / 2, Rounded = (unsigned __int128)-Given + 1;
  CHECK_EQ(Real, -0x3p100);
  CHECK_EQ(Rounded, 0x3p100);
  CHECK(Back == Given / 2);
}
#endif

// CHECK: plain 7 2.5
// CHECK: out 7 text
// ERROR: error 7 text   2.50 8589934592
CASE(Streams) {
  const int Seven = atRunTime(7);
#pragma omp target
  printf("plain %d %.1f\n", Seven, 2.5);
#ifndef TEST_SPIRV
#pragma omp target
#endif
  {
    fprintf(stdout, "out %d %s\n", Seven, "text");
    fprintf(stderr, "error %d %s %*.2f %ld\n", Seven, "text", 6, 2.5, 1L << 33);
  }
}
