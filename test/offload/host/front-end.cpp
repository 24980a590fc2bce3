// What the host's and the device's compilations must agree on, and code that Clang would reject.
// BUILD: %cxx -fopenmp-version=51 %s -o %t
// RUN: %t
#include "check.h"

template <class Work> static int onDevice(Work Body) {
  int Result = 0;
#pragma omp target map(Result)
  Result = Body();
  return Result;
}

template <class Work> static int onHost(Work Body) { return Body(); }

CASE(EachLambdaHasItsOwnKernel) {
  auto First = [] { return 1; };
  auto ForHost = [] { return 2; };
  auto Last = [] { return 3; };
  CHECK_EQ(onHost(ForHost), 2);
  CHECK_EQ(onDevice(Last), 3);
  CHECK_EQ(onDevice(First), 1);
  CHECK_EQ(10 * onDevice([] { return 4; }) + onDevice([] { return 5; }), 45);
}

struct Padded {
  const double *Table = nullptr;
  int Passes = 41;
};

#pragma omp begin declare target
Padded Options;
int MostlyZero[100] = {7};
union {
  char Small;
  double Large;
} Either = {3};
static Padded make(int Passes) { return {nullptr, Passes}; }
#pragma omp end declare target
Padded NamedLater;
#pragma omp declare target to(NamedLater)

CASE(GlobalsWhoseValuesHaveAnotherLayout) {
  MostlyZero[99] = 100;
#pragma omp target update to(MostlyZero[99])
  int Sum = 0;
#pragma omp target map(Sum)
  Sum = Options.Passes + MostlyZero[0] + MostlyZero[99] + Either.Small + NamedLater.Passes;
  CHECK_EQ(Sum, 41 + 7 + 100 + 3 + 41);
}

#ifndef __clang_analyzer__ // clang-tidy lacks Ferry's plugin, without which Clang rejects this.
CASE(MemberOfACallsResult) {
  int Inputs[1] = {static_cast<int>(atRunTime(6))}, Got = 0;
#pragma omp target map(Got)
  Got = make(Inputs[0]).Passes;
  CHECK_EQ(Got, 6);
}
#endif

CASE(PresentScalarHasItsMappedValue) {
  int Scale = 12, Got[1] = {};
#pragma omp target data map(to : Scale)
  {
    Scale = 0;
#pragma omp target defaultmap(present : scalar) map(Got)
    Got[0] = Scale;
  }
  CHECK_EQ(Got[0], 12);
}

CASE(DeferredRegionTakesItsArraysAtOnce) {
  int Table[300] = {1}, Got = 0, Gate = 0;
#pragma omp parallel num_threads(1)
  {
#pragma omp task depend(out : Gate)
    usleep(1000);
#pragma omp target nowait depend(in : Gate) firstprivate(Table) map(Got)
    Got = Table[0];
    Table[0] = 2;
#pragma omp taskwait
  }
  CHECK_EQ(Got, 1);
}

struct Input {
  int Count;
  int *Values;
  int *Weights;
};

CASE(SectionThroughAStructThatIsNotMapped) {
  int Values[4] = {1, 2, 3, 4}, Weights[4] = {1, 1, 1, 10}, Sum = 0;
  Input In{4, Values, Weights};
#pragma omp target enter data map(to : In.Values[ : 4], In.Weights[ : 4])
  Values[0] = 1000; // The kernel must not see this.
#pragma omp target teams distribute parallel for reduction(+ : Sum)
  for (int I = 0; I < 4; ++I)
    Sum += In.Values[I] * In.Weights[I];
#pragma omp target exit data map(release : In.Values[ : 4], In.Weights[ : 4])
  CHECK_EQ(Sum, 46);
  CHECK(In.Values == Values && !isPresent(Values) && !isPresent(&In));
}

CASE(DeviceMinusOneIsTheHost) {
  int OnHost = 0, Number = atRunTime(-1);
#pragma omp target enter data device(Number) map(to : OnHost)
  CHECK(!isPresent(&OnHost));
#pragma omp target device(Number++) map(OnHost) nowait
  OnHost = omp_is_initial_device();
#pragma omp taskwait
  CHECK(OnHost && Number == 0);
}

CASE(AReferenceMayLeadIntoAnotherVariable) {
  int Rows[3][4] = {{1}, {2}, {3}};
  int (&First)[4] = Rows[0], (&Last)[4] = Rows[2];
#pragma omp target
  {
    Last[1] = First[0] + 10;
    Rows[1][1] = Rows[2][1] + Rows[1][0];
  }
  CHECK(Rows[2][1] == 11 && Rows[1][1] == 13);
}
