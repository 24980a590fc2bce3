// What follows from a kernel's being cheap: timing by its last team, and a bound on its registers.
// RUN: %gpu-ir %s | %plan | FileCheck %s
// RUN: %gpu-ir -O0 %s | %plan | FileCheck %s --check-prefix=O0
// RUN: %gpu-ir %s | %opt -passes=ferry-device | llc -mcpu=sm_90 -O0 | FileCheck %s --check-prefix=PTX
// O0-LABEL: plan of {{.*}}_sum_
// O0: full occupancy: no, as it is not optimised
// PTX-NOT: .maxnreg
// PTX: .entry {{.*}}_sum_{{.*}}(
// PTX: .maxnreg 32
// PTX-NOT: .maxnreg
#pragma omp begin declare target
int elsewhere(int);
#pragma omp end declare target

// CHECK-LABEL: plan of {{.*}}_brief_
// CHECK: even teams: yes
// CHECK-NEXT: full occupancy: no, as no reduction needs registers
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
// CHECK-NEXT: full occupancy: yes
void sum(int *A, int N, int Sum) {
#pragma omp target teams distribute parallel for reduction(+ : Sum)
  for (int I = 0; I < N; ++I)
    Sum += A[I];
}

// CHECK-LABEL: plan of {{.*}}_dividing_
// CHECK: full occupancy: no, as it divides
void dividing(float *A, int N, float Sum) {
#pragma omp target teams distribute parallel for reduction(+ : Sum)
  for (int I = 0; I < N; ++I)
    Sum += 1 / A[I];
}

#define STEP(X) ((X) * 3 + (I ^ 5) * (I | 9))
// CHECK-LABEL: plan of {{.*}}_heavy_
// CHECK: full occupancy: no, as it computes much
void heavy(int *A, int N, int Sum) {
#pragma omp target teams distribute parallel for reduction(+ : Sum)
  for (int I = 0; I < N; ++I)
    Sum += STEP(STEP(STEP(STEP(STEP(STEP(A[I]))))));
}

// The linker would refuse the bound, as the callee may have more registers.
// CHECK-LABEL: plan of {{.*}}_summingCalls_
// CHECK: full occupancy: yes
void summingCalls(int N, int Sum) {
#pragma omp target teams distribute parallel for reduction(+ : Sum)
  for (int I = 0; I < N; ++I)
    Sum += elsewhere(I);
}
