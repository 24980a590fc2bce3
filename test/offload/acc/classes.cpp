// OpenACC in classes, templates and lambdas.
// REQUIRES: clang22
// BUILD: %cxx -acc %s -o %t
// RUN: %t
#include "check.h"
#include <openacc.h>

#include <algorithm>
#include <cmath>
#include <vector>

#pragma acc routine(std::fmin) seq

namespace {

constexpr int N = 60;

template <class T> class Array {
public:
  explicit Array(int Count) : Count(Count), Data(new T[Count]()) {
#pragma acc enter data copyin(this[0 : 1], Data[0 : Count])
  }
  Array(const Array &) = delete;
  ~Array() {
#pragma acc exit data delete (Data[0 : Count], this)
    delete[] Data;
  }

#pragma acc routine seq
  T &operator[](int I) const { return Data[I]; }

  void add(T Amount) {
    T Step;
#pragma acc parallel loop present(Data)
    for (int I = 0; I < Count; ++I) {
      Step = Amount * I;
      Data[I] += Step;
    }
  }

  T total() const {
    T Sum{};
#pragma acc kernels
    for (int I = 0; I < Count; ++I)
      Sum += Data[I];
    return Sum;
  }

  void fetch() {
#pragma acc update self(Data[ : Count])
  }

private:
  int Count;
  T *Data;
};

struct Unmapped {
  void run() {
#pragma acc parallel loop copy(Data[0 : N]) reduction(+ : Total)
    for (int I = 0; I < N; ++I) {
      Data[I] = Factor * I;
      Total += Factor;
    }
  }

  int *Data;
  int Factor, Total;
};

template <class Function> void forAll(int Count, Function Body) {
#pragma acc parallel loop
  for (int I = 0; I < Count; ++I)
    Body(I);
}

template <class Values> void negate(Values &&All) {
  if constexpr (sizeof All[0] > 1) {
#pragma acc parallel loop copy(All[0 : N])
    for (int I = 0; I < N; ++I)
      All[I] = -All[I];
  }
}

} // namespace

CASE(AClassThatOwnsItsData) {
  Array<double> Reals(N);
  Array<short> Shorts(N);
  Reals.add(0.5), Shorts.add(2);
#pragma acc parallel loop present(Reals, Shorts)
  for (int I = 0; I < N; ++I)
    Reals[I] += std::max<double>(Shorts[I], std::fmin(I, 0));
  CHECK(Reals.total() == 4425 && Shorts.total() == 3540 && Reals[2] == 0);
  Reals.fetch();
  CHECK_EACH(N, Reals[I], 2.5 * I);
}

CASE(AnObjectThatIsCopiedImplicitly) {
  std::vector<int> Values(N);
  Unmapped Object{Values.data(), 3, 1};
  Object.run();
  CHECK(Object.Data == Values.data() && Object.Total == 181);
  CHECK_EACH(N, Values[I], 3 * I);
}

CASE(LambdasAroundAndInKernels) {
  int Values[N] = {}, *Data = Values;
  const auto Add = [&](auto Amount) {
#pragma acc kernels
    for (int I = 0; I < N; ++I)
      Data[I] += Amount;
  };
#pragma acc data copy(Values)
  {
    forAll(N, [=](int I) { Data[I] = I; });
    Add(1), Add(2);
#pragma acc parallel loop
    for (int &Each : Values)
      Each *= 2;
    CHECK_EQ(Values[1], 0);
  }
  CHECK_EACH(N, Values[I], 2 * I + 6);
}

CASE(InstancesThatDiffer) {
  int Values[N];
  char Bytes[N] = {1};
  std::fill(Values, Values + N, 1);
  int *Data = Values;
  negate(Values), negate(Data), negate(Values), negate(Bytes);
  CHECK_EACH(N, Values[I] * Bytes[0], -1);
}

CASE(AnExceptionEndsADataRegion) {
  int Values[1] = {};
  const auto Fail = [] { throw 1; };
  try {
#pragma acc data copy(Values)
    {
#pragma acc serial
      Values[0] = 4;
      Fail();
    }
  } catch (int) {
    CHECK(Values[0] == 4 && !acc_is_present(Values, 1));
  }
}
