// What follows from a kernel's being cheap: timing by its last team.
// RUN: %gpu-ir %s | %plan | FileCheck %s
#pragma omp begin declare target
int elsewhere(int);
#pragma omp end declare target

// CHECK-LABEL: plan of {{.*}}_brief_
// CHECK: even teams: yes
void brief(int *A, int N) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < N; ++I)
    A[I] = 1;
}

// CHECK-LABEL: plan of {{.*}}_notFlat_
// CHECK: even teams: no, as it is not one flat loop
void notFlat(int *A, int N) {
#pragma omp target teams distribute
  for (int I = 0; I < N; ++I)
    A[I] = 1;
}

// CHECK-LABEL: plan of {{.*}}_innerLoop_
// CHECK: even teams: no, as an iteration holds a loop
void innerLoop(int *A, int N) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < N; ++I)
    while (A[I] % 7)
      ++A[I];
}

// CHECK-LABEL: plan of {{.*}}_calling_
// CHECK: even teams: no, as an iteration makes a call that may take long
void calling(int *A, int N) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < N; ++I)
    A[I] = elsewhere(I);
}

// CHECK-LABEL: plan of {{.*}}_sum_
// CHECK: even teams: no, as it reduces over the league
void sum(int *A, int N, int Sum) {
#pragma omp target teams distribute parallel for reduction(+ : Sum)
  for (int I = 0; I < N; ++I)
    Sum += A[I];
}
