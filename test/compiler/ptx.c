// What the device link makes of a short kernel.
// RUN: mkdir -p %t && cd %t && ferry-cc -O2 -gpu=cc90,keepptx %s -lm -o exact
// RUN: FileCheck %s <exact.sm_90.ptx && not grep sin.approx exact.sm_90.ptx
// RUN: ferry-cc -O2 -ffast-math -gpu=cc90,keepptx %s -lm -o fast && grep sin.approx fast.sm_90.ptx
// REQUIRES: cuda
#include <math.h>

int main(int Count, char **Arguments) {
  int *Data = (int *)Arguments;
  // CHECK: .maxnreg 64
  // CHECK: red.global.add.u32
  // CHECK: atom.global.xor.b32
#pragma omp target
  {
#pragma omp atomic
    Data[0] += 3;
#pragma omp atomic capture
    Data[2] = Data[1] ^= 5;
    Data[3] = (int)(9 * sinf((float)Count));
  }
}
