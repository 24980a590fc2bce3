/// \file
/// The conformance suite's image, compiled as CUDA for GPUs and as C++ for the CPU device.
#include <stdint.h>
#include <stdio.h>

#ifdef __CUDACC__
#define KERNEL __global__ void
#define GLOBAL __device__
#else
#define KERNEL void
#define GLOBAL
#endif

extern "C" {

GLOBAL int32_t Primes[3] = {2, 3, 5};
GLOBAL int64_t Zeroed;

KERNEL store(int64_t *Address, int64_t Value) { *Address = Value; }

/// More parameters than x86-64 has registers for.
KERNEL digits(int64_t *Out, int64_t A, int64_t B, int64_t C, int64_t D, int64_t E, int64_t F,
              int64_t G) {
  *Out = (((((A * 10 + B) * 10 + C) * 10 + D) * 10 + E) * 10 + F) * 10 + G;
}

KERNEL sumPrimes(int64_t *Out) { *Out = Primes[0] + Primes[1] + Primes[2] + Zeroed; }

KERNEL greet(int64_t Number) { printf("hello %d\n", (int)Number); }

KERNEL awaitFlag(volatile int64_t *Flag, int64_t *Out) {
  while (*Flag == 0) {
  }
  *Out = *Flag;
}
}
