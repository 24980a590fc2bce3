// Regions before and after main.
// BUILD: %cxx %s -o %t
// RUN: %t 2>&1 | FileCheck %s --match-full-lines --implicit-check-not=ferry:
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

static int Steps;

static void step(const char *When) {
  int Step = 0;
#pragma omp target map(Steps) map(from : Step)
  Step = omp_is_initial_device() ? -1 : ++Steps;
  printf("%s: step %d, host copy %d\n", When, Step, Steps);
}

static struct Owner {
  Owner() {
#pragma omp target enter data map(to : Steps)
    step("constructor");
  }
  ~Owner() {
    step("destructor");
#pragma omp target exit data map(from : Steps)
    printf("copied back %d\n", Steps);
  }
} Global;

// Runs after the program's images have been unregistered.
__attribute__((destructor)) static void last() {
  int OnHost = 1;
#pragma omp target map(OnHost)
  OnHost = omp_is_initial_device();
  printf("destructor function: on host %d\n", OnHost);
}

int main() {
  atexit([] { step("atexit"); });
  step("main");
}

// CHECK: constructor: step 1, host copy 0
// CHECK-NEXT: main: step 2, host copy 0
// CHECK-NEXT: atexit: step 3, host copy 0
// CHECK-NEXT: destructor: step 4, host copy 0
// CHECK-NEXT: copied back 4
// CHECK-NEXT: destructor function: on host 0
