// A `simd` loop stays marked as parallel unless its iterations may write one place of a local.
// RUN: %cpu-ir %s | %opt -passes='function(sroa,loop-simplify),ferry-private-arrays' | FileCheck %s
// RUN: %cpu-ir -DSAME %s | %opt -passes='function(sroa,loop-simplify),ferry-private-arrays' \
// RUN:   | not grep llvm.loop.parallel_accesses
// CHECK: llvm.loop.parallel_accesses
#pragma omp begin declare target
int count(const int *Keys) {
  int Bins[64] = {0};
#pragma omp simd
  for (long I = 0; I < 64; ++I)
#ifdef SAME
    ++Bins[Keys[I]];
#else
    Bins[I] = Keys[I];
#endif
  return Bins[Keys[0]];
}
#pragma omp end declare target
