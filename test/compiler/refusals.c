// Each refusal names its line and the remedy.
// RUN: for Target in '--offload-arch=sm_90 -nogpulib' -fopenmp-targets=x86_64; do \
// RUN:   not ferry-cc $Target -fopenmp-version=52 -c %s -o %t.o 2>&1 | FileCheck %s || exit 1; \
// RUN:   not ferry-cc $Target -DSIDES -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=SIDES || exit 1; \
// RUN: done
// RUN: not ferry-cc --offload-arch=sm_90 -nogpulib -DMISSING -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=MISSING
// RUN: %if clang19 %{ not %host-ir -DOLD %s 2>&1 | FileCheck %s --check-prefix=OLD %}
// RUN: not %host-ir -DNOWAIT %s 2>&1 | FileCheck %s --check-prefix=NOWAIT
// RUN: not %host-ir -DUNKNOWN %s 2>&1 | FileCheck %s --check-prefix=UNKNOWN --implicit-check-not=ferry:
// RUN: not %host-ir -DINDUCTION %s 2>&1 | FileCheck %s --check-prefix=INDUCTION
// RUN: not %host-ir -DGRAPH %s 2>&1 | FileCheck %s --check-prefix=GRAPH
// RUN: not %host-ir -DNUMBER -fopenmp-version=52 %s 2>&1 | FileCheck %s --check-prefix=NUMBER
// RUN: not %host-ir -DFILTER %s 2>&1 | FileCheck %s --check-prefix=FILTER
// RUN: not %host-ir -DALLOCATOR %s 2>&1 | FileCheck %s --check-prefix=ALLOCATOR
// RUN: not %host-ir -DITEM %s 2>&1 | FileCheck %s --check-prefix=ITEM
#include <omp.h>

void refused(int N, int *A) {
  int *Rows[2];
#if defined(SIDES)
  // SIDES: refusals.c:[[@LINE+1]]:{{.*}} ferry: this region uses (A, N) on the device but (A) on the host{{.*}}(void)x;
#pragma omp target
  {
    A[0] = 1;
#pragma omp metadirective when(device = {kind(nohost)} : parallel for schedule(                    \
                                       static, N)) default(simd)
    for (int I = 0; I < 9; ++I)
      A[I] = 1;
  }
#elif defined(MISSING)
#pragma omp target
  A[0] = 1;
#ifndef __NVPTX__
  // MISSING: ferry: {{.*}}the target region in refused, line [[@LINE+1]], has no code for
#pragma omp target
  A[0] = 2;
#endif
#elif defined(FILTER)
  // FILTER: refusals.c:[[@LINE+1]]:{{.*}} ferry: {{.*}}beside a filter{{.*}}as two directives
#pragma omp parallel masked filter(1) reduction(task, + : N)
  ++N;
#elif defined(ALLOCATOR)
  const omp_alloctrait_t Traits[] = {{omp_atk_alignment, 64}};
  omp_allocator_handle_t Own;
  // ALLOCATOR: refusals.c:[[@LINE+1]]:{{.*}} ferry: {{.*}}this allocator{{.*}}a directive of its own
#pragma omp target parallel uses_allocators(Own(Traits))
  omp_free(omp_alloc(N, Own), Own);
#elif defined(NOWAIT)
  // NOWAIT: refusals.c:[[@LINE+1]]:{{.*}} ferry: {{.*}}'nowait' with a condition{{.*}}use Clang 22
#pragma omp target nowait(N)
  A[0] = 1;
#elif defined(UNKNOWN)
#pragma omp target teams distribute parallel for simd if (N) map(A[ : 9]) ompx_hint(1)
  for (int I = 0; I < 9; ++I)
    A[I] = 1;
  // UNKNOWN: refusals.c:[[@LINE+1]]:{{.*}} ferry: {{.*}}drop this 'map', {{.*}} the 'ompx_hint' before
#pragma omp target ompx_hint(1) map(N) nowait
  N = 1;
#elif defined(INDUCTION)
  // INDUCTION: refusals.c:[[@LINE+1]]:{{.*}} ferry: {{.*}}'induction'{{.*}}from the loop
#pragma omp target parallel for induction(step(2), * : N)
  for (int I = 0; I < 9; ++I)
    A[I] = N;
#elif defined(GRAPH)
  // GRAPH: refusals.c:[[@LINE+1]]:{{.*}} ferry: {{.*}}'taskgraph'; use 'taskgroup'
#pragma omp taskgraph
  A[0] = 1;
#elif defined(NUMBER)
  // NUMBER: refusals.c:[[@LINE+1]]:{{.*}} ferry: {{.*}}choose with an 'if' statement
#pragma omp metadirective when(target_device = {device_num(N)} : parallel)
  A[0] = 1;
#elif defined(ITEM)
#pragma omp target
  A[0] = 1;
  // ITEM: refusals.c:[[@LINE+1]]:{{.*}} expected addressable lvalue
#pragma omp target map(N + 1)
  A[0] = 1;
#elif defined(OLD)
  // OLD: refusals.c:[[@LINE+1]]:{{.*}} ferry: this Clang ignores 'conditional'{{.*}}use Clang 22
#pragma omp target parallel for lastprivate(conditional : N)
  for (int I = 0; I < 9; ++I)
    N = I;
#pragma omp target
  // OLD: refusals.c:[[@LINE+1]]:{{.*}} ferry: {{.*}}filter; write 'masked' and 'taskloop' as two
#pragma omp masked taskloop filter(1)
  for (int I = 0; I < 9; ++I)
    A[I] = I;
#elif !defined(__clang_analyzer__) // clang-tidy would ask for other versions of OpenMP.
  // CHECK: refusals.c:[[@LINE+1]]:{{.*}} ferry: the rows of this section lie behind pointers{{.*}}in a loop
#pragma omp target update to(Rows[0 : 2][0 : N])

  // CHECK: refusals.c:[[@LINE+1]]:{{.*}} ferry: Clang ignores this 'iterator'; give the clause
#pragma omp target map(iterator(I = 0 : 2), to : Rows[I][0 : N])
  N = 1;

  // CHECK: refusals.c:[[@LINE+1]]:{{.*}} ferry: {{.*}}a copy of the pointer 'A'{{.*}}change an index
#pragma omp target parallel
#pragma omp critical
  *A++ = 1;

  int Row[N];
  // CHECK: refusals.c:[[@LINE+1]]:{{.*}} ferry: {{.*}}array of variable length; map it
#pragma omp target nowait firstprivate(Row)
  A[0] = Row[0];

#pragma omp target
  // CHECK: refusals.c:[[@LINE+1]]:{{.*}} ferry: Clang ignores 'if' on 'teams'; write num_teams
#pragma omp teams if (N)
  A[0] = 1;

  // CHECK: refusals.c:[[@LINE+1]]:{{.*}} ferry: 'lastprivate' cannot find{{.*}}collapse one loop fewer
#pragma omp target parallel for collapse(3) lastprivate(N)
  for (int I = 0; I < 9; ++I)
    for (int J = 0; J < I; ++J)
      for (int K = 0; K < J; ++K)
        N = K;

#pragma omp target
  // CHECK: refusals.c:[[@LINE+1]]:{{.*}} ferry: {{.*}}join this taskloop's reduction; move that
#pragma omp taskloop reduction(+ : A[0 : N])
  for (int I = 0; I < 9; ++I)
#pragma omp task in_reduction(+ : A[0 : N])
    ++A[0];

#pragma omp target
#pragma omp parallel masked taskloop
  for (int I = 0; I < 9; ++I)
    // CHECK: refusals.c:[[@LINE+1]]:{{.*}} ferry: {{.*}}a copy of 'N'{{.*}}name it in a 'shared'
    __atomic_fetch_add(&N, 1, 0);
#endif
}
