// Random graphs of host and target tasks give the result of running them in order.
// (Archer reports races in such graphs of host tasks alone.)
// REQUIRES: !thread-sanitizer
// RUN: %t
// RUN: OMP_WAIT_POLICY=passive %t
// RUN: FERRY_DISABLE=chaining %t InATeam
// RUN: OMP_CANCELLATION=true %t InATeam
#include "check.h"

enum { Cells = 12, Tasks = 400 };

#pragma omp begin declare target
static unsigned mix(unsigned Old, unsigned Input) { return Old * 31 + Input + 1; }
#pragma omp end declare target

static void checkGraph(unsigned Seed) {
  unsigned Got[Cells] = {0}, Expected[Cells] = {0};
  const int HostShare = Seed % 4, Spread = 2 + Seed % (Cells - 1);
  for (int Task = 0; Task < Tasks; ++Task) {
    const int To = rand_r(&Seed) % Spread, From = (To + 1 + rand_r(&Seed) % (Spread - 1)) % Spread;
    const int Kind = rand_r(&Seed) % 16;
    unsigned *Out = &Got[To], *In = &Got[From];
    Expected[To] = mix(Expected[To], Expected[From]);
    if (Kind < HostShare) {
#pragma omp task depend(in : *In) depend(inout : *Out)
      *Out = mix(*Out, *In);
    } else {
#pragma omp target nowait if (Kind > 12) map(to : In[0 : 1]) map(Out[0 : 1]) depend(in : *In)      \
    depend(inout : *Out)
      *Out = mix(*Out, *In);
    }
    if (rand_r(&Seed) % 100 == 0) {
#pragma omp taskwait depend(in : *Out)
      CHECK_EQ(*Out, Expected[To]);
    }
  }
#pragma omp taskwait
  CHECK_EACH(Cells, Got[I], Expected[I]);
}

CASE(OutsideAnyTeam) {
  for (unsigned Seed = 0; Seed < 20; ++Seed)
    checkGraph(Seed);
}

CASE(InATeam) {
  for (unsigned Seed = 0; Seed < 12; ++Seed)
#pragma omp parallel num_threads(Seed % 3 + 1)
#pragma omp single
    checkGraph(Seed);
}

CASE(OnEveryThread) {
#pragma omp parallel for num_threads(3)
  for (unsigned Seed = 0; Seed < 12; ++Seed)
    checkGraph(Seed);
}

CASE(InTasks) {
#pragma omp parallel num_threads(3)
#pragma omp single
  for (unsigned Seed = 0; Seed < 12; ++Seed)
#pragma omp task
    checkGraph(Seed);
}
