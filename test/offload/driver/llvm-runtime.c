// Kernels that plain Clang 19 built for LLVM's device runtime get LLVM's grids and environments.
// Debian cannot install that runtime beside LLVM 22's headers. So this file has the globals that
// mark it, and as bitcode for a driver that runs nothing, it needs none of its functions.
// REQUIRES: clang19
// BUILD: ar rc libomptarget.devicertl.a && ln -sf %root/lib/libomptarget.so .
// BUILD: for version in 19 22; do LIBRARY_PATH=. clang-19 -O1 -fopenmp --offload-arch=sm_90 \
// BUILD:   -nogpulib -fopenmp-target-jit -mllvm -openmp-opt-disable -DRUNTIME=$version %s \
// BUILD:   -Wl,--offload-opt=-openmp-opt-disable -L. -Wl,-rpath,%root/lib -o %t$version || exit; done

// RUN: rm -f log; FERRY_CACHE_SIZE=0 LIBOMPTARGET_HEAP_SIZE=1M FAKE_CUDA_LOG=log %t19
// RUN: FileCheck %s <log
// RUN: FERRY_CACHE_SIZE=0 %stops %t22 | grep 'the GPU runtime of an LLVM other than 19'

#pragma omp declare target
unsigned __omp_rtl_device_environment[12];
#if RUNTIME == 19
long __omp_rtl_device_memory_pool_tracker[4];
#endif
int Sum;
#pragma omp end declare target

static void loop(int Count) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < Count; ++I)
    Sum = I;
}

static void reduce(void) {
#pragma omp target teams distribute parallel for reduction(+ : Sum) num_teams(9)
  for (int I = 0; I < 1000; ++I)
    Sum += I;
}

static void generic(int Threads) {
#pragma omp target teams distribute thread_limit(Threads)
  for (int Row = 0; Row < 7; ++Row) {
    Sum = Row;
#pragma omp parallel
    Sum = 0;
  }
}

int main(void) {
  // CHECK: cuCtxSetLimit device=0 limit=2 bytes=1048576
  // CHECK: cuLaunchKernel {{.*}} teams=32,1,1 threads=32,1,1
  // CHECK: cuLaunchKernel {{.*}} teams=2344,1,1 threads=64,1,1
  // CHECK: cuLaunchKernel {{.*}} teams=3200,1,1 threads=128,1,1
  loop(1000);
  loop(150000);
  loop(1 << 24);

  // CHECK: cuLaunchKernel {{.*}} teams=7,1,1 threads=96,1,1
  generic(64);

  // The launch environment is written once.
  // CHECK: cuMemcpyHtoDAsync device=0 bytes=16
  // CHECK: cuLaunchKernel {{.*}} teams=9,1,1 threads=128,1,1
  // CHECK-NOT: cuMem
  // CHECK: cuLaunchKernel {{.*}} teams=9,1,1 threads=128,1,1
  reduce();
  reduce();

#pragma omp target update from(__omp_rtl_device_environment)
  const unsigned Devices = __omp_rtl_device_environment[1];
  const unsigned ResidentWarps = __omp_rtl_device_environment[10];
  return Devices != 1 || ResidentWarps != 132 * 64;
}
