// A virtual function without device code stops the kernel with the remedy.
// REQUIRES: gpu
// BUILD: %cxx %s -o %t
// RUN: (%t TheFunctionIsForTheHostAlone || echo stopped) 2>&1 | FileCheck %s
// CHECK: has no device code; put the function in 'declare target'
// CHECK: stopped
#include "check.h"

#pragma clang diagnostic ignored "-Wopenmp-mapping"

struct Object {
  virtual int onBoth() const { return 1; }
  virtual int onHost() const { return 2; }
};
#pragma omp declare target to(Object::onBoth)

CASE(TheFunctionIsForTheHostAlone) {
  Object Mapped;
  const Object *Seen = &Mapped;
  int Result = 0;
#pragma omp target map(to : Seen[0 : 1]) map(Result)
  Result = Seen->onHost();
  CHECK_EQ(Result, 2);
}
