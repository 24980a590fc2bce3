// A loop of regions on present data reaches the driver with no wait in it, also through a function.
// BUILD: ferry-cc %flags --offload-arch=sm_90 %s -o %t

// RUN: rm -f log; FERRY_DISABLE= FAKE_CUDA_LOG=log %t && FileCheck %s <log
// CHECK: cuLaunchKernel {{.*}} teams=2,
// CHECK-NOT: {{cuStream|cuEvent|cuMemcpy|Synchronize}}
// CHECK: cuLaunchKernel {{.*}} teams=10,
// CHECK: cuStream{{Query|Synchronize}}
// They start early, where the GPU allows.
// RUN: grep -q cuLaunchKernelEx log

// RUN: rm log; FERRY_DISABLE=queueing,signals FAKE_CUDA_LOG=log %t && FileCheck %s <log --check-prefix=OFF
// RUN: ! grep cuLaunchKernelEx log
// A device that can reach all of the host's memory might have written Factor.
// RUN: rm log; FERRY_DISABLE= FAKE_CUDA_PAGEABLE=0 FAKE_CUDA_LOG=log %t && FileCheck %s <log --check-prefix=OFF
// OFF: cuLaunchKernel {{.*}} teams=7,
// OFF: cuStream{{Query|Synchronize}}
// OFF: cuLaunchKernel {{.*}} teams=8,

struct Line {
  double Slope, Offset;
};

double Factor = 2;

__attribute__((noinline)) void step(double *Data, int Teams, struct Line Given) {
#pragma omp target teams distribute parallel for num_teams(Teams)
  for (int I = 0; I < 64; ++I)
    Data[I] = Given.Slope * I + Given.Offset;
}

int main(int Count, char **Arguments) {
  double Data[64] = {0};
#pragma omp target data map(Data)
  for (int Teams = 1; Teams <= 9 + Count; ++Teams)
    step(Data, Teams, (struct Line){Factor, Teams});
  return !Arguments;
}
