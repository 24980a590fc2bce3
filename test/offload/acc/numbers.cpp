// FERRY_CHECK looks for the host's addresses in structs with pointers, and not in numbers.
// REQUIRES: clang22, O3
// BUILD: %cxx -acc %s -o %t
// RUN: FERRY_CHECK=1 %t 2>&1 | FileCheck %s --implicit-check-not=ferry:
// CHECK: ferry: {{.*}}'Holder'
#include "check.h"

template <class T> static int readLast(T *Values) {
  int Last = 0;
#pragma acc serial copyin(Values[0 : 8]) copy(Last)
  Last = static_cast<int>(Values[7]) + 1;
  return Last;
}

CASE(NumbersMayLookLikeAddresses) {
  static int Variable;
  struct {
    const int *Address;
    int Count;
  } Holder{&Variable, 3};
  int Indices[8] = {}, Sum = 0;
  double Values[8] = {};
  memcpy(Indices, static_cast<const void *>(&Holder.Address), sizeof Holder.Address);
  memcpy(Values, Indices, sizeof Holder.Address);
#pragma acc serial copyin(Indices, Holder) copy(Sum)
  Sum = Indices[7] + Holder.Count;
  CHECK_EQ(Sum + readLast(Values), 4);
}
