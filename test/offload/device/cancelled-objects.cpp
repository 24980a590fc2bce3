// A thread that leaves a cancelled region at a barrier destroys its locals.
// BUILD: %cxx -g %s -o %t
// RUN: OMP_CANCELLATION=true %t
#include "check.h"

struct Counted {
  int *Alive;
  explicit Counted(int *Alive) : Alive(Alive) { add(Alive, 1); }
  ~Counted() { add(Alive, -1); }
};

CASE(NoneIsLeft) {
  int Alive = 0, Passed = 0;
#pragma omp target map(Alive, Passed)
#pragma omp parallel num_threads(40)
  {
    const Counted Own(&Alive);
#pragma omp cancel parallel if (omp_get_thread_num() == 0)
#pragma omp barrier
    add(&Passed, 1);
  }
  CHECK_EQ(Alive, 0);
  CHECK_EQ(Passed, 0);
}
