// RUN: not ferry-cc -O2 --offload-arch=sm_90 %s -o %t 2>&1 | FileCheck %s
// REQUIRES: cuda
int main(int Count, char **Arguments) {
  long double _Complex *Data = (long double _Complex *)Arguments;
  // CHECK: the region at line [[#@LINE+1]] of main computes with 'long double'
#pragma omp target map(Data[ : Count])
  Data[0] += Data[1];
}
