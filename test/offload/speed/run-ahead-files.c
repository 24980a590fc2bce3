// The host runs ahead through a function of another file, unless that name leads elsewhere.
// BUILD: %cc -DOTHER -c %s -o other.o
// BUILD: %cc %s other.o -o %t
// BUILD: %cc -DWRAPPED -Wl,--wrap=twice %s other.o -o %t.wrapped
// RUN: %t
// RUN: %t.wrapped
#include <omp.h>

struct Step {
  long Factor, Padding[4];
};
long twice(long *Value, struct Step By);
long peek(const long *Value);

#ifdef OTHER
long twice(long *Value, struct Step By) {
  const long Factor = By.Factor;
#pragma omp target is_device_ptr(Value)
  *Value *= Factor;
  return By.Padding[3];
}

long peek(const long *Value) { return *Value; }
#else
#include "check.h"

static int Wrapped;
long __wrap_twice(long *Value, struct Step By) { // NOLINT(bugprone-reserved-identifier)
  ++Wrapped;
  *Value *= By.Factor;
  return By.Padding[3];
}

CASE(EveryFileSeesTheStepsInOrder) {
  long *Shared = omp_alloc(sizeof *Shared, llvm_omp_target_host_mem_alloc), Seen = 0;
  *Shared = 0;
  for (int Step = 0; Step < 10; ++Step) {
#pragma omp target is_device_ptr(Shared)
    *Shared += 1;
    Seen += twice(Shared, (struct Step){2, {[3] = 1}});
    Seen += peek(Shared);
  }
  CHECK_EQ(Seen, 10 + 4072);
#ifdef WRAPPED
  CHECK_EQ(Wrapped, 10);
#endif
  omp_free(Shared, llvm_omp_target_host_mem_alloc);
}
#endif
