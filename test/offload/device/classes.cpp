// C++ in device code.
// BUILD: %cxx %s -o %t
// RUN: %t
#include "check.h"

#include <array>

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

struct OnHeap {
  int *Values = new int[8];
  ~OnHeap() { delete[] Values; }
};

struct InPlace {
  int Room[8];
  int *Values = Room;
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

CASE(ARegionSeesWhatItWritesThroughAReference) {
  int Seen = 0, TakesFirst = (int)atRunTime(1);
#pragma omp target map(Seen)
  {
    int First = 1, Second = 2;
    int &Chosen = TakesFirst ? First : Second;
#pragma omp parallel num_threads(4)
    {
#pragma omp single
      Chosen = 10;
#pragma omp single
      Seen = First + Second;
    }
  }
  CHECK_EQ(Seen, 12);
}

CASE(ArraysAreCompared) {
  std::array<unsigned char, 30> Word = {1, 2, 3};
  int Equal = 0, Less = 0;
#pragma omp target teams distribute parallel for reduction(+ : Equal, Less)
  for (int I = 0; I < 200; ++I) {
    std::array<unsigned char, 30> Other = {1, 2, (unsigned char)I};
    Equal += Other == Word;
    Less += Other < Word;
  }
  CHECK_EQ(Equal, 1);
  CHECK_EQ(Less, 3);
}

template <typename Buffer> static int passThroughTheTeams() {
  Buffer Scratch;
  int Seen = 0;
#pragma omp target teams num_teams(1) private(Scratch) map(Seen)
#pragma omp parallel num_threads(4)
  {
    if (omp_get_thread_num() == omp_get_num_threads() - 1)
      Scratch.Values[3] = 77;
#pragma omp barrier
#pragma omp master
    Seen = Scratch.Values[3];
  }
  return Seen;
}

CASE(ThreadsShareWhatTheTeamsObjectPointsTo) {
  CHECK_EQ(passThroughTheTeams<OnHeap>(), 77);
  CHECK_EQ(passThroughTheTeams<InPlace>(), 77);
}
