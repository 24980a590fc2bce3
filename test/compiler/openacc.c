// How OpenACC's loops run, as -Minfo tells it.
// REQUIRES: clang22
// RUN: ferry-cc -acc -O1 -Wall -Wextra -Wshadow -pedantic -Werror -fopenmp-targets=x86_64 -Minfo=accel -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s
// RUN: ferry-cc -acc -O1 --offload-arch=sm_90 -nogpulib -Minfo=accel -I%S/../offload/support \
// RUN:   -c %S/../offload/acc/workers.c -o %t.o 2>&1 | FileCheck %S/../offload/acc/workers.c
// Without -acc the directives are ignored.
// RUN: ferry-cc -fopenmp-targets=x86_64 -Minfo=accel -c %s -o %t.o 2>&1 | count 0
#include <math.h>

int effect(int);
static double A[64][64], B[64][64];

// CHECK-LABEL: acc kernels in proved
// CHECK-NEXT: loops at lines {{.*}}: over gangs and their threads, as one loop
// CHECK-SAME: reduction(max:Most)
// CHECK-NEXT: implicit copy(B), unless it is present
double proved(void) {
  double Most = 0, Change;
#pragma acc kernels copyin(A)
  for (int I = 1; I < 64; ++I)
    for (int J = 0; J < 64; ++J) {
      B[I][J] = A[I - 1][J];
      Change = fabs(B[I][J] - A[I][J]);
      Most = fmax(Most, Change);
    }
  return Most;
}

// CHECK-LABEL: acc kernels in atLaunch
// CHECK-NEXT: over gangs and their threads, unless the launch finds that its data overlap
// CHECK-NEXT: implicit copyin(the elements of X that the loops reach)
// CHECK-NEXT: implicit copy(the elements of Y that the loops reach)
void atLaunch(float *Y, const float *X, int N) {
#pragma acc kernels
  for (int I = 0; I < N; ++I)
    Y[I] += X[I];
}

// CHECK-LABEL: acc kernels in restricted
// CHECK-NEXT: loops at lines {{.*}}: over gangs and their threads, as one loop
// CHECK-NEXT: what 'X' points to must be present, as its extent is not known
void restricted(float *restrict Y, const float *X, int N) {
#pragma acc kernels present(Y)
  for (int I = 0; I < N; ++I)
    for (int J = 0; J < N; ++J) {
      const int Cell = I * N + J;
      Y[Cell] = J > 0 ? X[Cell - 1] : 0;
    }
}

// CHECK-LABEL: acc kernels in obstacles
// CHECK-NEXT: in order, as 'X[I]' may be 'X[I-1]' in another iteration
// CHECK-NEXT: in order, as 'X[Where[I]]' may be the same in another iteration
// CHECK-NEXT: in order, as 'Carried' may carry a value from one iteration to the next
// CHECK-NEXT: in order, as the last value of 'Last' may be used after it
// CHECK-NEXT: in order, as 'effect(I)' may have effects
// CHECK-NEXT: in order, as it may be left early
// CHECK-NEXT: in order, as its bound may change
// CHECK-NEXT: in order, as the rows of 'Rows[I][0]' may overlap other data
// CHECK-NEXT: in order, as it does not count with an integer
int obstacles(int *restrict X, const int *Where, int **Rows, int N) {
  int Carried = 0, Last = 0;
#pragma acc kernels default(present)
  {
    for (int I = 1; I < N; ++I)
      X[I] = X[I - 1];
    for (int I = 0; I < N; ++I)
      ++X[Where[I]];
    for (int I = 0; I < N; ++I)
      X[I] = Carried += X[I];
    for (int I = 0; I < N; ++I)
      Last = X[I];
    for (int I = 0; I < N; ++I)
      X[I] = effect(I);
    for (int I = 0; I < N; ++I)
      if (X[I]++)
        break;
    for (int I = 0; I < X[0]; ++I)
      X[I] = 0;
    for (int I = 0; I < N; ++I)
      Rows[I][0] = 0;
    for (int I = 1; I < N; I *= 2)
      X[I] = 0;
  }
  return Last;
}

// Each nest has a kernel, and the loop around them stays on the host.
// CHECK: openacc.c:[[@LINE+7]]: acc kernels in divided
// CHECK-NEXT: over gangs and their threads
// CHECK: openacc.c:[[@LINE+7]]: acc kernels in divided
// CHECK-NEXT: over gangs and their threads
void divided(int Steps) {
#pragma acc kernels
  for (int Step = 0; Step < Steps; ++Step) {
    for (int I = 0; I < 64; ++I)
      A[0][I] = B[0][63 - I];
    for (int I = 0; I < 64; ++I)
      B[0][I] = A[0][I] + Step;
  }
}

// CHECK-LABEL: acc parallel loop in levels
// CHECK-NEXT: loops at lines {{.*}}: over gangs, as one loop
// CHECK-NEXT: loop at line {{.*}}: over a gang's threads; reduction(+:Sum)
// CHECK-NEXT: loop at line {{.*}}: in order, as it is 'seq'
void levels(int N) {
#pragma acc parallel loop gang
  for (int I = 0; I < N; ++I)
#pragma acc loop worker
    for (int J = 0; J < N; ++J) {
      double Sum = 0;
#pragma acc loop vector
      for (int K = 0; K < N; ++K)
        Sum += A[I][K] * A[K][J];
#pragma acc loop seq
      for (int K = 0; K < 2; ++K)
        B[I][J] += Sum;
    }
}

// The code between these loops reads what the inner one writes.
// CHECK-LABEL: acc parallel loop in notCollapsed
// CHECK-NEXT: loop at line {{.*}}: over gangs{{$}}
// CHECK-NEXT: loop at line {{.*}}: over a gang's threads{{$}}
void notCollapsed(int N) {
#pragma acc parallel loop
  for (int I = 0; I < N; ++I) {
    const double Pivot = A[I][0];
#pragma acc loop
    for (int J = 0; J < N; ++J)
      A[I][J] /= Pivot;
  }
}
