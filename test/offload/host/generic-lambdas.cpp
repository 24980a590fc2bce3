// Kernels in generic lambdas.
// BUILD: %cxx %s -o %t
// RUN: %t
#include "check.h"

template <int Count> static void addTwice(long *Values) {
  const auto Add = [&](auto Amount) {
#pragma omp target teams distribute parallel for map(Values[0 : Count])
    for (int I = 0; I < Count; ++I)
      Values[I] += Amount * sizeof Amount;
  };
  Add(1), Add(2);
}

CASE(InAFunctionAndInATemplate) {
  long Values[8] = {};
  const auto Set = [&](auto Value) {
#pragma omp target teams distribute parallel for map(Values)
    for (decltype(Value) I = 0; I < 8; ++I)
      Values[I] += Value;
  };
  Set(30L);
  addTwice<4>(Values);
  CHECK_EACH(8, Values[I], I < 4 ? 42 : 30);
}
