// The least that gives an image a kernel, a variable with a value, and a call of printf.
#include <stdio.h>

#pragma omp begin declare target
int Table[3] = {2, -3, 5};
#pragma omp end declare target

void show(void) {
#pragma omp target
  printf("%d\n", ++Table[1]);
}
