// What spirv-link must build from smaller parts, because SPIR-V or OpenCL's library lacks it.
// REQUIRES: spirv
// BUILD: %cxx %s -o %t
// RUN: %t | FileCheck %s --match-full-lines --strict-whitespace
#include "check.h"

#include <climits>
#include <cmath>
#include <complex>

struct [[gnu::packed]] Fields {
  long Low : 3, Middle : 30, High : 7;
  char Neighbour;
};

static void step(Fields &Each, int Amount) {
  Each.Middle = Each.Middle / 3 - Amount;
  Each.High += Each.Low < Each.High ? Amount : 1;
}

CASE(BitFieldsOfFortyBits) {
  Fields Got{-2, -123456, 9, 'n'}, Expected = Got;
  const int Rounds = atRunTime(5);
#pragma omp target map(Got)
  for (int I = 0; I < Rounds; ++I)
    step(Got, I);
  for (int I = 0; I < Rounds; ++I)
    step(Expected, I);
  CHECK(!memcmp(&Got, &Expected, sizeof Got));
}

template <class T> static int overflowFlags(T A, T B) {
  T Result;
  return __builtin_add_overflow(A, B, &Result) | __builtin_sub_overflow(A, B, &Result) << 1 |
         __builtin_mul_overflow(A, B, &Result) << 2;
}

static int allOverflowFlags(int Pair) {
  const long Values[] = {0, -1, 2, INT_MIN, INT_MAX, 1L << 32, LONG_MIN, LONG_MAX};
  const long A = Values[Pair / 8], B = Values[Pair % 8];
  return overflowFlags<int>(A, B) | overflowFlags<unsigned>(A, B) << 3 |
         overflowFlags<long>(A, B) << 6 | overflowFlags<unsigned long>(A, B) << 9;
}

CASE(OverflowIsDetected) {
  int Got[64];
#pragma omp target teams distribute parallel for map(from : Got)
  for (int I = 0; I < 64; ++I)
    Got[I] = allOverflowFlags(I);
  CHECK_EACH(64, Got[I], allOverflowFlags(I));
}

enum { ResultCount = 18 };

static void compute(double X, unsigned long Bits, double *Out) {
  int Power = 0;
  double Whole = 0;
  long Product = 0;
  const double Fraction = std::frexp(X, &Power), Rest = std::modf(X, &Whole);
  const std::complex<double> Z =
      std::complex<double>(X, 1) * std::complex<double>(2, X) / std::complex<double>(1, X);
  const double Results[ResultCount] = {Fraction,
                                       1.0 * Power,
                                       Rest,
                                       Whole,
                                       Z.real(),
                                       Z.imag(),
                                       std::ldexp(X, Power),
                                       1.0 * std::lround(X),
                                       1.0 * std::lrint(X),
                                       std::cbrt(X) * exp10(X),
                                       std::hypot(X, 2),
                                       1.0 * std::isnan(X / Rest - X / Rest),
                                       1.0 * __builtin_popcountl(Bits),
                                       1.0 * __builtin_clzl(Bits),
                                       1.0 * __builtin_bswap32(Bits),
                                       1.0 * (Bits << 7 | Bits >> 57),
                                       1.0 *
                                           __builtin_mul_overflow((long)Bits, (long)Bits, &Product),
                                       1.0 * Product};
  memcpy(Out, Results, sizeof Results);
}

CASE(LibraryFunctionsAgreeWithTheHost) {
  const double X = atRunTime(-25) / 2.0;
  const unsigned long Bits = atRunTime(0x1234567890);
  double Got[ResultCount], Expected[ResultCount];
#pragma omp target map(from : Got)
  compute(X, Bits, Got);
  compute(X, Bits, Expected);
  for (int I = 0; I < ResultCount; ++I) {
    CONTEXT("result %d", I);
    CHECK_NEAR(Got[I], Expected[I], 1e-14 * std::fabs(Expected[I]));
  }
}

#pragma omp declare target
int Numbers[3] = {1, 2, 3};
struct {
  char Tag;
  int *Last;
  const char *Name;
} View = {'v', &Numbers[2], "view"};
#pragma omp end declare target

CASE(VariablesPointAtEachOther) {
  int Last = 0, Letters = 0;
#pragma omp target map(Last, Letters)
  Last = *View.Last, Letters = View.Tag == 'v' && View.Name[3] == 'w';
  CHECK_EQ(Last, 3);
  CHECK(Letters);
}

static int threadsBelow(int Depth) {
  return Depth < 2 ? omp_get_thread_num() : threadsBelow(Depth - 1) ^ (threadsBelow(Depth - 2) + 1);
}

CASE(RecursionKnowsItsThread) {
  int Got[40];
  const int Depth = atRunTime(2);
#pragma omp target parallel num_threads(40) map(from : Got)
  Got[omp_get_thread_num()] = threadsBelow(Depth);
  CHECK_EACH(40, Got[I], I ^ (I + 1));
}

CASE(FormatsThatOpenClLacks) {
  char Word[] = "50%d";
#pragma omp target map(Word)
  printf("[%lld %zu %*d %lf %s|%-6s|%6.2s|%s %p 100%%]\n", -(1LL << 40), sizeof Word, 3, 7, 0.5,
         Word, Word, Word, "%d", (void *)0x10);
  // CHECK:[-1099511627776 5   7 0.500000 50%d|50%d  |    50|%d 0x10 100%]
}
