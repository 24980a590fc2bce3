// The pool keeps blocks only if the program has no way to CUDA's allocator.
// BUILD: ferry-cc %flags --offload-arch=sm_90 %s -o %t
// BUILD: ferry-cc %flags --offload-arch=sm_90 -DLOADS %s -o %t.loads
// RUN: rm -f log; FERRY_DISABLE= FAKE_CUDA_LOG=log %t
// RUN: grep -c 'cuMemAlloc.*bytes=33554432' log | grep -x 1
// RUN: rm -f log; FERRY_DISABLE= FAKE_CUDA_LOG=log %t.loads libm.so.6
// RUN: grep -c 'cuMemAlloc.*bytes=33554432' log | grep -x 3
#include <dlfcn.h>
#include <omp.h>

int main(int Count, char **Arguments) {
  for (int Round = 0; Round < 3; ++Round)
    omp_target_free(omp_target_alloc(32 << 20, 0), 0);
#ifdef LOADS
  return !dlopen(Arguments[Count - 1], RTLD_NOW);
#endif
}
