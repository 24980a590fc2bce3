// A global variable that a task in a region shares needs a clause.
// RUN: not %gpu-ir %s 2>&1 | FileCheck %s --implicit-check-not=ferry:
int Lost, Named, Own;
const int Table[2] = {1, 2};
#pragma omp begin declare target
int Declared;
#pragma omp end declare target

void tasks(int N) {
#pragma omp target map(Lost, Named)
  {
#pragma omp task shared(Named) private(Own)
    Named = Own = Declared + Table[N] + (int)sizeof Lost;
#pragma omp task
    // CHECK: task-globals.c:[[@LINE+1]]:{{.*}} ferry: {{.*}}region's 'Lost'; name it in a 'shared' clause
    Lost = 1;
  }
}
