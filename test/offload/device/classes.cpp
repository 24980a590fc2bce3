// C++ in device code.
// BUILD: %cxx %s -o %t
// RUN: %t
#include "check.h"

#pragma omp declare target
int Alive;

struct Counted {
  int Value;
  Counted(int Value = 7) : Value(Value) { add(&Alive, 1); }
  Counted(const Counted &Other) : Counted(Other.Value) {}
  Counted &operator=(const Counted &) = default;
  ~Counted() { add(&Alive, -1); }
};

struct Shape {
  virtual int sides() const { return 0; }
  virtual ~Shape() {}
};
struct Square : Shape {
  int sides() const override { return 4; }
};

static int firstCaller(int Caller) {
  static int First = Caller;
  return First;
}
#pragma omp end declare target

static int aliveOnDevice() {
  int Count = -1;
#pragma omp target map(from : Count)
  Count = Alive;
  return Count;
}

CASE(NewAndDelete) {
  int Sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : Sum)
  for (int I = 0; I < 1000; ++I) {
    Counted *One = new Counted(I), *Several = new Counted[1 + I % 5];
    Sum += One->Value + Several[I % 5].Value;
    delete One;
    delete[] Several;
  }
  CHECK_EQ(Sum, 499500 + 7000);
  CHECK_EQ(aliveOnDevice(), 0);
}

CASE(PrivateObjectsAreBuiltAndDestroyed) {
  int Wrong = 0, Last = 0;
#pragma omp target map(Wrong, Last)
  {
    Counted First(3), Private(4), Final(5);
#pragma omp parallel for firstprivate(First) private(Private) lastprivate(Final)
    for (int I = 0; I < 300; ++I)
      add(&Wrong, First.Value != 3 || Private.Value != 7), Final.Value = I;
    Last = Final.Value;
  }
  CHECK_EQ(Wrong, 0);
  CHECK_EQ(Last, 299);
  CHECK_EQ(aliveOnDevice(), 0);
}

CASE(VirtualCalls) {
  int Sides = 0;
#pragma omp target teams distribute parallel for reduction(+ : Sides)
  for (int I = 0; I < 100; ++I) {
    Shape *Made = I % 2 ? new Square : new Shape;
    Sides += Made->sides();
    delete Made;
  }
  CHECK_EQ(Sides, 200);
}

CASE(StaticLocalIsInitialisedOnce) {
  int Seen[500];
#pragma omp target teams distribute parallel for map(from : Seen)
  for (int I = 0; I < 500; ++I)
    Seen[I] = firstCaller(I + 1);
  CHECK_IN(Seen[0], 1, 500);
  CHECK_EACH(500, Seen[I], Seen[0]);
}

template <typename Body> static void forEach(int Count, Body Run) {
#pragma omp parallel for
  for (int I = 0; I < Count; ++I)
    Run(I);
}

CASE(LambdaSharesLocalsWithWorkers) {
  int Sums[10] = {0};
#pragma omp target teams distribute map(Sums)
  for (int Team = 0; Team < 10; ++Team) {
    int Sum = 0;
    forEach(100, [&](int I) { add(&Sum, I + Team); });
    Sums[Team] = Sum;
  }
  CHECK_EACH(10, Sums[I], 4950 + 100 * I);
}
