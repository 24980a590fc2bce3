#include <stdio.h>

extern "C" const char *where();
extern "C" int twice(int);
#pragma omp declare target(twice)

int main() {
  int Sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : Sum)
  for (int I = 0; I < 7; ++I)
    Sum += twice(I);
  printf("%d on the %s\n", Sum, where());
}
