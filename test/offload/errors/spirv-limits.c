// What Intel GPUs cannot run is a link error that names it, and the region or function.
// REQUIRES: spirv
// BUILD: for Case in CLOCK WIDE ASSEMBLY FORMAT UNDEFINED RECURSION SHARED; do \
// BUILD:   if %cc -D$Case %s -o %t 2>>errors; then exit 1; fi; done
// RUN: FileCheck %s <errors
#include <omp.h>
#include <stdio.h>

int missing(int);

#ifdef RECURSION
static int descend(int Depth) {
#pragma omp barrier
  return Depth < 2 ? 1 : descend(Depth - 1) * descend(Depth - 2) + Depth;
}
#endif

int main(int Count, char **Arguments) {
  long Result = Count;
  char Format[8] = "%d";
#pragma omp target parallel map(Result, Format)
  {
#if defined(CLOCK)
    // CHECK: ferry: error: cannot build for Intel GPUs: the target region at line [[@LINE-3]] in main
    // CHECK-SAME: uses omp_get_wtime
    Result = omp_get_wtime();
#elif defined(WIDE)
    // CHECK: ferry: error: {{.*}} uses an integer of more than 64 bits
    Result = ((unsigned _BitInt(128))Result << 64) / Count;
#elif defined(ASSEMBLY)
    // CHECK: ferry: error: {{.*}} uses inline assembly
    __asm__ volatile("nop");
#elif defined(FORMAT)
    // CHECK: ferry: error: {{.*}} calls printf with a format that is not a literal
    printf(Format, Count);
#elif defined(UNDEFINED)
    // CHECK: ferry: error: {{.*}} uses 'missing', which has no definition for the device
    Result = missing(Count);
#elif defined(RECURSION)
    // CHECK: ferry: error: {{.*}} the function descend is recursive, and may wait
    Result = descend(Count);
#elif defined(SHARED)
    // CHECK: ferry: error: {{.*}} uses dynamic shared memory
    Result = *(int *)llvm_omp_target_dynamic_shared_alloc();
#endif
  }
  return Result;
}
