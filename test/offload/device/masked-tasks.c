// A reduction for tasks on `parallel masked`, on the device and on the host.
// BUILD: %cc -fopenmp-version=51 %s -o %t
// RUN: %t
#include "check.h"

static int sumByTasks(void) {
  int Sum = 0;
#pragma omp parallel masked reduction(task, + : Sum) num_threads(3)
  for (int I = 1; I <= 10; ++I)
#pragma omp task in_reduction(+ : Sum)
    Sum += I;
  return Sum;
}

CASE(TasksJoinTheReduction) {
  int Sum = 0;
#pragma omp target map(Sum)
  Sum = sumByTasks();
  CHECK_EQ(Sum, 55);
  CHECK_EQ(sumByTasks(), 55);
}
