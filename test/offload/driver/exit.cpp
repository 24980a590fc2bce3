// The driver's own exit handler is newer than this object, and so would run before its destructor.
// BUILD: ferry-c++ %flags --offload-arch=sm_90 %s -o %t
// RUN: rm -f log; FAKE_CUDA_DEVICES=sm_90 FAKE_CUDA_LOG=log %t 2>&1 | FileCheck %s
// RUN: grep -q cuMemcpy log
// CHECK: copied back 41
#include <stdio.h>

static int Value = 41;

static struct Owner {
  ~Owner() {
#pragma omp target exit data map(from : Value)
    printf("copied back %d\n", Value);
  }
} Global;

int main() {
#pragma omp target enter data map(to : Value)
  Value = 0;
#pragma omp target
  {
  }
}
