// A deferred region's firstprivate objects are each destroyed once.
// RUN: %t
#include "check.h"

static int Alive;
#pragma omp declare target(Alive)

struct Tracked {
  explicit Tracked(int Value) : Value(Value) { add(&Alive, 1); }
  Tracked(const Tracked &Other) : Value(Other.Value) { add(&Alive, 1); }
  ~Tracked() { add(&Alive, -1); }

  int Value;
};

CASE(CopiesAreDestroyedByTheTaskwait) {
  int Sum = 0;
  const Tracked Original(3);
  for (int Step = 0; Step < 20; ++Step) {
#pragma omp target nowait if (0) firstprivate(Original) map(Sum) depend(inout : Sum)
    Sum += Original.Value;
  }
#pragma omp taskwait
  CHECK_EQ(Sum, 60);
  CHECK_EQ(Alive, 1);
}
