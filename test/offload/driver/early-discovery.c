// Settings that choose the default device open the driver before main, but not for each library.
// BUILD: ferry-cc %flags --offload-arch=sm_90 -shared -fPIC -DSTART=0 %S/../host/Inputs/library.c \
// BUILD:   -o library.so
// BUILD: ferry-cc %flags --offload-arch=sm_90 %s -o %t
// RUN: rm -f log; FERRY_BIND=rank FAKE_CUDA_DEVICES=sm_90 FAKE_CUDA_LOG=log %t
// RUN: test "$(grep -c cuDeviceGetCount log)" = 1
#include <dlfcn.h>

int main(int Count, char **Arguments) {
  for (int Round = 0; Round < 3; ++Round) {
    void *Library = dlopen("./library.so", RTLD_NOW);
    if (!Library || dlclose(Library) != 0)
      return 1;
  }
#pragma omp target if (Count > 1)
  {
  }
}
