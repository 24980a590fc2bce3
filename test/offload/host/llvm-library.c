// `ferry run` puts Ferry under a program that plain Clang linked against LLVM's libomptarget.
// REQUIRES: cpu, O3, clang19 || clang22
// BUILD: bash %S/Inputs/link-with-llvm.sh %s %root/lib/ferry/include

// Directly, Ferry comes before libomp and beats the program's DT_RPATH. Below a shell it does not.
// RUN: rm -rf ferry-* && ferry run -- ./with-rpath | FileCheck %s --check-prefixes=CHECK,FIRST
// RUN: LD_PRELOAD=libm.so.6 ferry run -- ./with-rpath | FileCheck %s --check-prefixes=CHECK,KEPT
// RUN: ferry run -- sh -c ./plain | FileCheck %s --check-prefixes=CHECK,LATER
// CHECK: 1 device, 100 steps, 0 on the host
// CHECK-NEXT: regions: libferry
// FIRST-NEXT: tasks: libferry
// FIRST-NEXT: preloads: none
// KEPT: preloads: libm.so.6{{$}}
// LATER-NEXT: tasks: libomp

// RUN: %stops ferry run -- ./older | grep 'libomptarget.so.18.1, and Ferry stands in only for'
// RUN: %stops ferry run -- ./replays | grep 'it calls __tgt_activate_record_replay'
#define _GNU_SOURCE
#include <dlfcn.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *libraryOf(const char *Function) {
  Dl_info Found;
  return dladdr(dlsym(RTLD_DEFAULT, Function), &Found) ? basename(Found.dli_fname) : "none";
}

int main(void) {
  int Steps = 0;
  int OnHost = -1;
#pragma omp target data map(Steps)
  {
    for (int Step = 0; Step < 100; ++Step) {
#pragma omp target nowait map(Steps) depend(inout : Steps)
      Steps += Steps == Step;
    }
#pragma omp taskwait
    OnHost = Steps;
  }
  printf("%d device, %d steps, %d on the host\n", omp_get_num_devices(), Steps, OnHost);
  printf("regions: %s\n", libraryOf("__tgt_target_kernel"));
  printf("tasks: %s\n", libraryOf("__kmpc_omp_task_with_deps"));
  printf("preloads: %s\n", getenv("LD_PRELOAD") ? getenv("LD_PRELOAD") : "none");
}
