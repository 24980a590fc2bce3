// A packed struct keeps its floating-point members as a function's argument and result.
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

#pragma omp declare target
__attribute__((noinline)) static Packed twice(Packed Record) {
  return (Packed){Record.Tag, 2 * Record.Single, 2 * Record.Double};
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
