// A region's output is out when the construct returns, in order with the host's.
// RUN: %t 2>&1 | FileCheck %s --match-full-lines
#include <omp.h>
#include <stdio.h>

int main(void) {
  puts("host before");
  // CHECK: host before

#pragma omp target
  {
    printf("initial device: %d\n", omp_is_initial_device() != 0);
    printf("no arguments\n");
    printf("%c %hd %ld %.2f %s %x %.1f\n", 'x', (short)-2, 1L << 40, 2.5, "text", 255u, 0.5f);
    putchar('>');
    puts(" a line");
  }
  puts("host between");
  // CHECK-NEXT: initial device: 0
  // CHECK-NEXT: no arguments
  // CHECK-NEXT: x -2 1099511627776 2.50 text ff 0.5
  // CHECK-NEXT: > a line
  // CHECK-NEXT: host between

#pragma omp target
  {
    printf("main first\n");
#pragma omp parallel num_threads(3)
    printf("worker of %d\n", omp_get_num_threads());
    printf("main last\n");
  }
  // CHECK-NEXT: main first
  // CHECK-COUNT-3: worker of 3
  // CHECK-NEXT: main last

  for (int Round = 0; Round < 2; ++Round) {
    int Sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : Sum)
    for (int I = 0; I < 10000; ++I) {
      if (I % 100 == 0)
        printf("round %d\n", Round);
      ++Sum;
    }
    printf("host sum %d\n", Sum);
  }
  // CHECK-COUNT-100: round 0
  // CHECK-NEXT: host sum 10000
  // CHECK-COUNT-100: round 1
  // CHECK-NEXT: host sum 10000

#pragma omp target nowait
  printf("deferred\n");
#pragma omp taskwait
  puts("host after");
  // CHECK-NEXT: deferred
  // CHECK-NEXT: host after
}
