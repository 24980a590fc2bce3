// A link registers the regions of one version of Clang only, and so refuses a mixture.
// RUN: ferry-cc -fopenmp-targets=x86_64 -DNAME=main -c %s -o %t.o
// RUN: for Version in 19 22 ${FERRY_CLANG#clang-}; do \
// RUN:   FERRY_CLANG=clang-$Version ferry-cc -fopenmp-targets=x86_64 -DNAME=f -c %s -o %t.$Version.o; \
// RUN: done
// RUN: ferry-cc -fopenmp-targets=x86_64 %t.o %t.${FERRY_CLANG#clang-}.o -o %t
// RUN: not ferry-cc -fopenmp-targets=x86_64 %t.o %t.%if clang19 %{22%} %else %{19%}.o -o %t 2>&1 | FileCheck %s
// RUN: not ferry-cc -fopenmp-targets=x86_64 -shared %t.%if clang19 %{22%} %else %{19%}.o -o %t 2>&1 | FileCheck %s
// CHECK: ferry: error: {{.*}}one FERRY_CLANG
int NAME(void) {
#pragma omp target
  ;
  return 0;
}
