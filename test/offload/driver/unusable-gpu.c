// A GPU that the program cannot use is explained once, whatever takes its place.
// BUILD: ferry-cc %flags --offload-arch=sm_90 %s -o %t.gpu
// BUILD: ferry-cc %flags -fopenmp-targets=nvptx64-nvidia-cuda,x86_64-pc-linux-gnu \
// BUILD:   -Xopenmp-target=nvptx64-nvidia-cuda -march=sm_90 %s -o %t.both
#include <omp.h>
#include <stdio.h>

int main(void) {
  for (int Round = 0; Round < 2; ++Round) {
    int OnHost = -1;
#pragma omp target map(OnHost)
    OnHost = omp_is_initial_device();
    printf("ran on the %s\n", OnHost == 0 ? "device" : OnHost == 1 ? "host" : "fake GPU");
  }
}

// RUN: export FAKE_CUDA_DEVICES=sm_80; \
// RUN:   OMP_TARGET_OFFLOAD=default %t.gpu 2>&1 | FileCheck %s --check-prefixes=IMAGE,HOST; \
// RUN:   %t.both 2>&1 | FileCheck %s --check-prefixes=IMAGE,CPU; \
// RUN:   %stops %t.gpu | FileCheck %s --check-prefix=IMAGE
// IMAGE: ferry: {{.*}}sm_80
// IMAGE-NOT: ferry:

// RUN: export FAKE_CUDA_VERSION=11080; \
// RUN:   OMP_TARGET_OFFLOAD=default %t.gpu 2>&1 | FileCheck %s --check-prefixes=OLD,HOST; \
// RUN:   %t.both 2>&1 | FileCheck %s --check-prefixes=OLD,CPU; \
// RUN:   %stops %t.gpu | FileCheck %s --check-prefix=OLD
// OLD: ferry: {{.*}}driver is too old
// OLD-NOT: ferry:

// A machine without a GPU needs no explanation, and a usable GPU wins over the CPU device.
// RUN: FAKE_CUDA_DEVICES= %t.both 2>&1 | FileCheck %s --check-prefix=CPU --implicit-check-not=ferry:
// RUN: %t.both 2>&1 | FileCheck %s --check-prefix=GPU --implicit-check-not=ferry:

// HOST-COUNT-2: ran on the host
// CPU-COUNT-2: ran on the device
// GPU-COUNT-2: ran on the fake GPU
