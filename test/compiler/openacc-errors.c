// Invalid or unsupported OpenACC gets one error, at the user's line.
// RUN: %if clang19 %{ not ferry-cc -acc -fopenmp-targets=x86_64 -c %s 2>&1 | FileCheck %s --check-prefix=OLD %}
// OLD: OpenACC's directives need Clang 22
// RUN: %if clang22 %{ for Case in CLAUSE NONE NESTED GLOBAL MEMBER ROUTINE GANGS PLAIN; do \
// RUN:   not ferry-cc -acc -fno-caret-diagnostics -fopenmp-targets=x86_64 -D$Case -c %s -o %t.o 2>&1 \
// RUN:     | FileCheck %s --check-prefix=$Case --implicit-check-not=error: || exit 1; \
// RUN: done %}
// RUN: %if clang22 %{ ferry-cc -acc -E %s -o %t.i && not ferry-cc -acc -c %t.i 2>&1 | FileCheck %s --check-prefix=EARLY %}
// EARLY: has been preprocessed for the host

int Global;
static int readGlobal(void) { return Global; }

struct Pair {
  int First, Second;
};

#ifdef ROUTINE
#pragma acc routine seq
#elif defined(GANGS)
#pragma acc routine gang
#endif
void wrong(int *A, int N, struct Pair Both) {
#if defined(CLAUSE)
  // CLAUSE: openacc-errors.c:[[@LINE+1]]:{{.*}} error: OpenACC 'delete' clause is not valid on 'parallel'
#pragma acc parallel delete(N)
  A[0] = 1;
#elif defined(NONE)
#pragma acc parallel loop default(none) copy(A[0 : 4])
  for (int I = 0; I < 4; ++I)
    A[I] = N; // NONE: openacc-errors.c:[[@LINE]]:{{.*}} error: ferry: 'N' is in no data clause
#elif defined(NESTED)
#pragma acc parallel
  {
    // NESTED: openacc-errors.c:[[@LINE+1]]:{{.*}} error: ferry: 'update' cannot run on the device
#pragma acc update self(N)
  }
#elif defined(GLOBAL)
  // GLOBAL: openacc-errors.c:12:{{.*}} error: ferry: 'readGlobal' runs on the device, which lacks the global 'Global'
#pragma acc serial
  A[0] = readGlobal();
#elif defined(MEMBER)
  // MEMBER: openacc-errors.c:[[@LINE+1]]:{{.*}} error: ferry: a struct's member cannot be reduced
#pragma acc parallel loop reduction(+ : Both.First)
  for (int I = 0; I < N; ++I)
    Both.First += I;
#elif defined(ROUTINE)
  // ROUTINE: openacc-errors.c:[[@LINE+1]]:{{.*}} error: ferry: a routine cannot start a kernel
#pragma acc kernels
  A[0] = 1;
#elif defined(GANGS)
  // GANGS: openacc-errors.c:[[@LINE+1]]:{{.*}} error: ferry: gangs cannot reduce in a routine
#pragma acc loop gang reduction(+ : N)
  for (int I = 0; I < 4; ++I)
    N += I;
#elif defined(PLAIN)
#pragma acc serial
  A[0] = Missing; // PLAIN: openacc-errors.c:[[@LINE]]:{{.*}} error: use of undeclared identifier
#else
#pragma acc wait
#endif
}
