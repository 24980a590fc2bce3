// Calls through function pointers, whichever side took the address.
// RUN: %t
#include "check.h"

#pragma omp begin declare target indirect
int twice(int Value) { return 2 * Value; }
int negated(int Value) { return -Value; }
int squared(int Value) { return Value * Value; }
#pragma omp end declare target

CASE(HostAddressesReachDeviceFunctions) {
  int (*Functions[])(int) = {squared, twice, negated};
  int Results[3] = {0};
#pragma omp target teams distribute parallel for map(to : Functions) map(Results)
  for (int I = 0; I < 3; ++I)
    Results[I] = Functions[I](7);
  CHECK_EQ(Results[0], 49);
  CHECK_EQ(Results[1], 14);
  CHECK_EQ(Results[2], -7);
}

CASE(DeviceAddressesStayAsTheyAre) {
  int Result = (int)atRunTime(1);
#pragma omp target map(Result)
  {
    int (*volatile Chosen)(int) = Result ? twice : negated;
    Result = Chosen(21);
  }
  CHECK_EQ(Result, 42);
}
