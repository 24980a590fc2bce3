// The pool keeps large blocks only while no CUDA runtime is in the process.
// BUILD: ferry-cc %flags --offload-arch=sm_90 %s -o %t
// BUILD: ferry-cc -fno-openmp -shared -fPIC -DRUNTIME %s -o libruntime.so
// RUN: rm -f log; FERRY_DISABLE= FAKE_CUDA_LOG=log %t ./libruntime.so
// RUN: grep -c 'cuMemAlloc.*bytes=33554432' log | grep -x 3
#ifdef RUNTIME
const char *nameOfAllocator(void) { return "cudaMalloc"; }
#else
#include <dlfcn.h>
#include <omp.h>

static void allocateThrice(void) {
  for (int Round = 0; Round < 3; ++Round)
    omp_target_free(omp_target_alloc(32 << 20, 0), 0);
}

int main(int Count, char **Arguments) {
  allocateThrice(); // One block serves these, and the first of the next.
  if (!dlopen(Arguments[Count - 1], RTLD_NOW))
    return 1;
  allocateThrice();
}
#endif
