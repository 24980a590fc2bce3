// A kernel that wants over 128 registers is held to that, unless it wants far more.
// RUN: mkdir -p %t && cd %t && ferry-cc -O2 -gpu=cc90,keepptx -DLIVE=40 %s -o some && FileCheck %s <some.sm_90.ptx
// RUN: ferry-cc -O2 -gpu=cc90,keepptx -DLIVE=54 %s -o many && not grep maxnreg many.sm_90.ptx
// RUN: ferry-cc -O2 -gpu=cc90,keepptx,maxregcount:200 -DLIVE=40 %s -o own && not grep 'maxnreg 128' own.sm_90.ptx
// REQUIRES: cuda
// CHECK: .maxnreg 128
#ifndef LIVE
#define LIVE 1
#endif

int main(int Count, char **Arguments) {
  double *Data = (double *)Arguments;
#pragma omp target teams distribute parallel for
  for (int I = 0; I < Count; ++I) {
    double Live[LIVE];
#pragma unroll
    for (int K = 0; K < LIVE; ++K)
      Live[K] = Data[K * Count + I];
    for (int Round = 0; Round < Count; ++Round)
#pragma unroll
      for (int K = 0; K < 440; ++K)
        Live[K % LIVE] += Live[(K + 7) % LIVE] * Live[(K + 3) % LIVE];
#pragma unroll
    for (int K = 0; K < LIVE; ++K)
      Data[K * Count + I] = Live[K];
  }
}
