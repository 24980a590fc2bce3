// nowait and depend: every kind of wait sees deferred work finished.
// RUN: %t
#include "check.h"

enum { N = 4096 };

/// Keeps a kernel busy, so that a wait that is missing shows.
static int slowly(int Value) {
  for (volatile int Turn = 0; Turn < 100000; ++Turn)
    ;
  return Value;
}

static void fillLater(int *Data, int Value) {
#pragma omp target nowait map(from : Data[0 : N]) depend(out : Data[0])
  for (int I = 0, Slow = slowly(Value); I < N; ++I)
    Data[I] = Slow;
}

CASE(Taskwait) {
  int Data[N] = {0};
  fillLater(Data, 1);
#pragma omp taskwait
  CHECK_EACH(N, Data[I], 1);
  CHECK(!isPresent(Data));
  fillLater(Data, 2);
#pragma omp taskwait depend(in : Data[0])
  CHECK_EACH(N, Data[I], 2);
}

CASE(TaskgroupWaitsForDescendants) {
  int Child[N] = {0}, Grandchild[N] = {0};
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp taskgroup
    {
      fillLater(Child, 1);
#pragma omp task
      fillLater(Grandchild, 2);
    }
    CHECK_EACH(N, Child[I] + Grandchild[I], 3);
  }
}

CASE(Barriers) {
  int Data[3][N] = {{0}};
#pragma omp parallel num_threads(3)
  {
    const int Me = omp_get_thread_num();
    fillLater(Data[Me], 1);
#pragma omp barrier
    CHECK_EACH(N, Data[(Me + 1) % 3][I], 1);
#pragma omp barrier
#pragma omp for
    for (int Row = 0; Row < 3; ++Row)
      fillLater(Data[Row], 2);
    CHECK_EACH(N, Data[(Me + 1) % 3][I], 2);
#pragma omp barrier
    fillLater(Data[Me], 3);
  }
  CHECK_EACH(3 * N, Data[I / N][I % N], 3);
}

static void alternateWithHostTasks(void) {
  long Value = 0, Expected = 0;
  for (int Round = 0; Round < 10; ++Round) {
#pragma omp target nowait map(Value) depend(inout : Value)
    Value = 2 * Value + slowly(1);
#pragma omp task shared(Value) depend(inout : Value)
    Value *= 3;
    Expected = (2 * Expected + 1) * 3;
  }
#pragma omp taskwait
  CHECK_EQ(Value, Expected);
}

CASE(HostTasksInSequentialCode) { alternateWithHostTasks(); }

CASE(HostTasksInEveryThread) {
#pragma omp parallel num_threads(3)
  alternateWithHostTasks();
}

CASE(ChainOfDataConstructsAndKernels) {
  int Data[N] = {0};
#pragma omp target enter data nowait map(to : Data) depend(out : Data)
  for (int Round = 0; Round < 50; ++Round) {
#pragma omp target teams distribute parallel for nowait depend(inout : Data)
    for (int I = 0; I < N; ++I)
      Data[I] = Data[I] == Round ? Round + 1 : -1;
  }
#pragma omp target update nowait from(Data) depend(inout : Data)
#pragma omp task shared(Data) depend(inout : Data)
  Data[1] += 100;
#pragma omp target update nowait to(Data) depend(inout : Data)
#pragma omp target nowait depend(inout : Data)
  Data[2] = Data[1];
#pragma omp target exit data nowait map(from : Data) depend(inout : Data)
#pragma omp taskwait
  CHECK_EACH(N, Data[I], I == 1 || I == 2 ? 150 : 50);
  CHECK(!isPresent(Data));
}

CASE(Diamond) {
  int Top = 0, Left = 0, Right = 0, Bottom = 0;
#pragma omp target data map(Top, Left, Right, Bottom)
  {
#pragma omp target nowait map(Top) depend(out : Top)
    Top = slowly(1);
#pragma omp target nowait map(Top, Left) depend(in : Top) depend(out : Left)
    Left = slowly(10) * Top;
#pragma omp target nowait map(Top, Right) depend(in : Top) depend(out : Right)
    Right = slowly(100) * Top;
#pragma omp target nowait map(Top) depend(out : Top)
    Top = 7;
    // Without nowait, the construct waits for its dependences.
#pragma omp target map(Top, Left, Right, Bottom) depend(in : Top, Left, Right)
    Bottom = Top + Left + Right;
  }
  CHECK_EQ(Bottom, 117);
}

// Scalars only: for a firstprivate array, Clang gives the task the original's address.
CASE(FirstprivateValuesAreTakenAtOnce) {
  int Out[20] = {0};
  for (int I = 0; I < 20; ++I) {
    double Twice = 2 * I;
#pragma omp target nowait firstprivate(Twice) map(from : Out[I : 1])
    Out[I] = Twice + I;
  }
#pragma omp taskwait
  CHECK_EACH(20, Out[I], 3 * I);
}

CASE(IndependentReductionsShareAnInput) {
  int Input[N];
  long Sums[16] = {0};
  for (int I = 0; I < N; ++I)
    Input[I] = 1;
  for (int Task = 0; Task < 16; ++Task) {
    long *Sum = &Sums[Task];
#pragma omp target teams distribute parallel for nowait map(to : Input) map(Sum[0 : 1])            \
    reduction(+ : Sum[0 : 1])
    for (int I = 0; I < N; ++I)
      Sum[0] += Task * Input[I];
  }
#pragma omp taskwait
  CHECK_EACH(16, Sums[I], I * N);
  CHECK(!isPresent(Input));
}

CASE(NowaitReturnsBeforeItsDependenceIsMet) {
  int Value = 0, Released = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp task depend(out : Value)
    {
      while (!__atomic_load_n(&Released, __ATOMIC_ACQUIRE))
        ;
      Value = 5;
    }
#pragma omp target nowait map(Value) depend(inout : Value)
    Value *= 2;
    __atomic_store_n(&Released, 1, __ATOMIC_RELEASE);
  }
  CHECK_EQ(Value, 10);
}
