// The steps of a chain reach the driver with no wait between them, unless chaining is off.
// BUILD: ferry-cc %flags --offload-arch=sm_90 %s -o %t

// RUN: rm -f log; FERRY_DISABLE= FAKE_CUDA_LOG=log %t && FileCheck %s <log
// CHECK: cuLaunchKernel {{.*}} teams=2,
// CHECK-NOT: {{cuStream|cuEvent|Synchronize}}
// CHECK: cuLaunchKernel {{.*}} teams=10,
// CHECK: cuStream{{Query|Synchronize}}

// RUN: rm log; FERRY_DISABLE=chaining FAKE_CUDA_LOG=log %t && FileCheck %s <log --check-prefix=OFF
// OFF: cuLaunchKernel {{.*}} teams=7,
// OFF: cuStream{{Query|Synchronize}}
// OFF: cuLaunchKernel {{.*}} teams=8,

int main(void) {
  double Data[64] = {0};
  int Created = 0;
#pragma omp target enter data map(to : Data)
#pragma omp target nowait if (0) map(Created) depend(out : Data, Created)
  while (!__atomic_load_n(&Created, __ATOMIC_ACQUIRE))
    ;
  for (int Teams = 1; Teams <= 10; ++Teams) {
#pragma omp target teams distribute parallel for nowait num_teams(Teams) depend(inout : Data)
    for (int I = 0; I < 100000; ++I)
      Data[I % 64] = I;
  }
  __atomic_store_n(&Created, 1, __ATOMIC_RELEASE);
#pragma omp taskwait
}
