// A packed struct keeps its members as a function's argument and result.
// RUN: %t
#include "check.h"

enum { N = 300 };

#define SINGLE(I) ((float)(I) * 1.25f + 3)
#define DOUBLE(I) ((double)(I) / 7 + 3)

typedef struct __attribute__((packed)) {
  char Tag;
  float Single;
  double Double;
} Packed;

typedef struct __attribute__((packed)) {
  char Tag;
  long Whole;
} Tagged;

#pragma omp declare target
__attribute__((noinline)) static Packed twice(Packed Record) {
  return (Packed){Record.Tag, 2 * Record.Single, 2 * Record.Double};
}

__attribute__((noinline)) static Tagged third(char Tag, long Whole) {
  return (Tagged){Tag, Whole / 3};
}
#pragma omp end declare target

CASE(PackedArgumentAndResult) {
  double Sums[N];
#pragma omp target teams distribute parallel for map(from : Sums)
  for (int I = 0; I < N; ++I) {
    const Packed Result = twice((Packed){1, SINGLE(I), DOUBLE(I)});
    Sums[I] = Result.Single + Result.Double;
  }
  CHECK_EACH(N, Sums[I] == 2 * (SINGLE(I) + DOUBLE(I)), 1);
}

CASE(PackedIntegerResult) {
  const long Bytes = 0x0123456789abcdef;
  long Sums[N];
#pragma omp target teams distribute parallel for map(from : Sums)
  for (int I = 0; I < N; ++I) {
    const Tagged Result = third(5, 3 * (Bytes + I));
    Sums[I] = Result.Tag + Result.Whole;
  }
  CHECK_EACH(N, Sums[I] == 5 + Bytes + I, 1);
}
