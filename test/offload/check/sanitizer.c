// AddressSanitizer reports an access beside a mapped section, with the kernel's line.
// REQUIRES: cpu
// BUILD: %cc -O1 -g -fsanitize=address %s -o %t
// RUN: for FERRY_CHECK in 0 1; do \
// RUN:   %t 10 20 2>&1 | FileCheck %s --check-prefix=CORRECT --implicit-check-not={{.}}; \
// RUN:   { ! %t 10 21; } 2>&1 | FileCheck %s --check-prefix=READ; \
// RUN:   { ! %t 9 20; } 2>&1 | FileCheck %s --check-prefix=READ; \
// RUN: done
// CORRECT: sum 30
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

int main(int Count, char **Arguments) {
  const int First = atoi(Arguments[1]), End = atoi(Arguments[2]);
  int *Data = calloc(30, sizeof *Data), Sum = 0, OnHost = 1;
  // Later rounds get memory that has been beside a section.
  for (int Round = 0; Round < 3; ++Round) {
#pragma omp target teams distribute parallel for map(Data[10 : 10 + 5 * Round]) reduction(+ : Sum)
    for (int I = First; I < End; ++I)
      // READ: ERROR: AddressSanitizer
      // READ-NEXT: READ of size 4
      // READ-NEXT: #0 {{.*}}sanitizer.c:[[#@LINE+1]]
      Sum += Data[I] + 1;
#pragma omp target map(OnHost)
    OnHost = omp_is_initial_device();
  }
  free(Data);
  printf("sum %d\n", Sum);
  return OnHost;
}
