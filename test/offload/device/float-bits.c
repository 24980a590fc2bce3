// A store of part of a floating-point number stores its bits, and does not convert it.
// RUN: %t
#include "check.h"
#include <stdint.h>

enum { N = 300 };

#define SINGLE(I) ((float)(I) * 1.25f + 3)
#define DOUBLE(I) ((double)(I) / 7 + 3)

#pragma omp declare target
static uint32_t bitsOfSingle(float Value) {
  uint32_t Bits;
  memcpy(&Bits, &Value, sizeof Bits);
  return Bits;
}

static uint64_t bitsOfDouble(double Value) {
  uint64_t Bits;
  memcpy(&Bits, &Value, sizeof Bits);
  return Bits;
}
#pragma omp end declare target

CASE(LowBitsOfASingle) {
  uint8_t Bytes[N];
  uint16_t Halves[N];
#pragma omp target teams distribute parallel for map(from : Bytes, Halves)
  for (int I = 0; I < N; ++I)
    Bytes[I] = bitsOfSingle(SINGLE(I)), Halves[I] = bitsOfSingle(SINGLE(I));
  CHECK_EACH(N, Bytes[I], (uint8_t)bitsOfSingle(SINGLE(I)));
  CHECK_EACH(N, Halves[I], (uint16_t)bitsOfSingle(SINGLE(I)));
}

CASE(LowBitsOfADouble) {
  uint8_t Bytes[N];
  uint16_t Halves[N];
  uint32_t Words[N];
#pragma omp target teams distribute parallel for map(from : Bytes, Halves, Words)
  for (int I = 0; I < N; ++I) {
    const uint64_t Bits = bitsOfDouble(DOUBLE(I));
    Bytes[I] = Bits, Halves[I] = Bits, Words[I] = Bits;
  }
  CHECK_EACH(N, Bytes[I], (uint8_t)bitsOfDouble(DOUBLE(I)));
  CHECK_EACH(N, Halves[I], (uint16_t)bitsOfDouble(DOUBLE(I)));
  CHECK_EACH(N, Words[I], (uint32_t)bitsOfDouble(DOUBLE(I)));
}

typedef struct __attribute__((packed)) {
  char Tag;
  float Single;
  double Double;
} Packed;

CASE(MembersOfAPackedStruct) {
  Packed Records[N];
#pragma omp target teams distribute parallel for map(from : Records)
  for (int I = 0; I < N; ++I)
    Records[I] = (Packed){1, SINGLE(I), DOUBLE(I)};
  CHECK_EACH(N, bitsOfSingle(Records[I].Single), bitsOfSingle(SINGLE(I)));
  CHECK_EACH(N, Records[I].Double == DOUBLE(I), 1);
}
