// A tool that injects itself through NVTX gets one range for each construct.
// REQUIRES: gpu
// BUILD: %cc %s -o %t
// BUILD: cc -shared -fPIC -I"$(cat %root/cuda-toolkit.txt)/include" %S/Inputs/injection.c -o tool.so
// RUN: NVTX_INJECTION64_PATH=./tool.so %t | FileCheck %s --match-full-lines \
// RUN:   --implicit-check-not=push --implicit-check-not=pop

int main(void) {
  int Data[64] = {0};
  // CHECK: push target enter data nvtx.c:[[@LINE+2]]
  // CHECK-NEXT: pop
#pragma omp target data map(Data)
  {
    // CHECK-NEXT: push target nvtx.c:[[@LINE+2]]
    // CHECK-NEXT: pop
#pragma omp target
    Data[0] = 1;
    // CHECK-NEXT: push target update nvtx.c:[[@LINE+2]]
    // CHECK-NEXT: pop
#pragma omp target update from(Data) nowait
#pragma omp taskwait
  }
  // CHECK-NEXT: push target exit data nvtx.c:[[@LINE-11]]
  // CHECK-NEXT: pop
}
