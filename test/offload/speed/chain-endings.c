// A chain's output and faults get out, also when nothing waits for it before the program ends.
// NO-MEMCHECK: It faults on purpose, and the tool turns the fault into a trap.
#include <omp.h>
#include <stdio.h>
#include <string.h>

static int Token;

// RUN: %t leave | FileCheck %s --check-prefix=LEAVE
// LEAVE: step 0 on the device
// LEAVE-COUNT-98: on the device
// LEAVE-NEXT: step 99 on the device
static void printSteps(void) {
  for (int Step = 0; Step < 100; ++Step) {
#pragma omp target nowait depend(inout : Token)
    printf("step %d on the %s\n", Step, omp_is_initial_device() ? "host" : "device");
  }
}

// RUN: %stops %t fault | FileCheck %s --check-prefix=FAULT --implicit-check-not='went on'
static void faultInTheMiddle(void) {
  for (long Step = 0; Step < 100; ++Step) {
    // FAULT: ferry: {{.*}}faultInTheMiddle{{.*}}[[#@LINE+1]]{{.*(address|ADDRESS)}}
#pragma omp target nowait depend(inout : Token)
    if (Step == 50)
      *(volatile long *)(Step - 42) = 1;
  }
#pragma omp taskwait
  puts("went on");
}

int main(int Count, char **Arguments) {
  if (strcmp(Arguments[1], "leave") == 0)
    printSteps();
  else
    faultInTheMiddle();
}
