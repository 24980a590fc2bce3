/// \file
/// What generated kernels call, and the main function that compares each with its serial twin.
#ifndef FERRY_TEST_GENERATOR_HARNESS_H
#define FERRY_TEST_GENERATOR_HARNESS_H

#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { Slots = 2048, Results = 256, SecondsForKernel = 120 };

struct Case {
  const char *Name;
  void (*Kernel)(uint64_t *Out, uint64_t *Result);
  void (*Twin)(uint64_t *Out, uint64_t *Result);
};

static inline uint64_t hidden(uint64_t Value) {
  const volatile uint64_t Copy = Value;
  return Copy;
}

static inline uint32_t mix(uint64_t Value) { return (Value + 1) * 0x9e3779b97f4a7c15 >> 32; }

__attribute__((noinline, unused)) static void fill(uint64_t *Row, int Count, uint64_t Value) {
  for (int I = 0; I < Count; ++I)
    Row[I] = mix(Value + I);
}

struct Pair {
  uint64_t First, Second;
};

static inline void addTo(uint64_t *Sum, uint64_t Amount) { *Sum += Amount; }

static inline uint64_t *larger(uint64_t *A, uint64_t *B) { return *A > *B ? A : B; }

static inline uint64_t misalignment(const void *Address, uint64_t Alignment) {
  return hidden((uintptr_t)Address) % Alignment;
}

/// With offload mandatory, this shows that no kernel passes on the host.
static int hasDevice(void) {
  int OnHost = 1;
#pragma omp target map(OnHost)
  OnHost = omp_is_initial_device();
  return !OnHost;
}

static void compare(const struct Case *Each) {
  static uint64_t Got[Slots + Results], Expected[Slots + Results];
  memset(Got, 0, sizeof Got);
  memset(Expected, 0, sizeof Expected);
  Each->Twin(Expected, Expected + Slots);
  Each->Kernel(Got, Got + Slots);
  for (int I = 0; I < Slots + Results; ++I)
    if (Got[I] != Expected[I]) {
      printf("wrong %s %d: got %ld, expected %ld\n", I < Slots ? "slot" : "result", I % Slots,
             (long)Got[I], (long)Expected[I]);
      return;
    }
  puts("ok");
}

/// `program` lists its cases. `program N` runs them from the Nth on, and prints a line for each.
static int runCases(const struct Case *Cases, int Count, const char *First) {
  setlinebuf(stdout);
  for (int I = 0; !First && I < Count; ++I)
    puts(Cases[I].Name);
  if (First && !hasDevice())
    return fputs("regions run on the host\n", stderr), 1;
  char *End;
  for (int I = First ? (int)strtol(First, &End, 10) : Count; I < Count; ++I) {
    alarm(SecondsForKernel);
    compare(&Cases[I]);
  }
  return 0;
}

#endif // FERRY_TEST_GENERATOR_HARNESS_H
