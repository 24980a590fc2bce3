// Explicit tasks in device code.
// RUN: %t
#include "check.h"

enum { Width = 100 };

CASE(TasksFinishByTheirWaits) {
  int Chain = 0, Hits[Width] = {0}, Sum = 0;
#pragma omp target parallel num_threads(4) map(Chain, Hits, Sum)
#pragma omp single
  {
    int Value = 1;
#pragma omp task shared(Value) depend(out : Value)
    Value += 2;
#pragma omp task shared(Value) depend(inout : Value)
    Value *= 5;
#pragma omp taskwait
    Chain = Value;
#pragma omp taskgroup
    for (int I = 0; I < Width; ++I) {
#pragma omp task firstprivate(I)
      add(&Hits[I], 1);
    }
#pragma omp taskloop
    for (int I = 0; I < Width; ++I)
      add(&Sum, Hits[I]);
  }
  CHECK_EQ(Chain, 15);
  CHECK_EQ(Sum, Width);
}

CASE(UntiedTasksRunEveryPart) {
  // libomp, which serves the CPU device, aborts on an untied task that is not deferred.
  int Steps = 0, Deferred = (int)atRunTime(!OnGpu);
#pragma omp target parallel num_threads(3) map(Steps)
  {
#pragma omp task untied if (Deferred)
    {
      add(&Steps, 1);
#pragma omp taskyield
      add(&Steps, 10);
    }
#pragma omp task untied
    {
      add(&Steps, 100);
#pragma omp taskwait
      add(&Steps, 1000);
    }
  }
  CHECK_EQ(Steps, 3 * 1111);
}

CASE(FinalIsInherited) {
  int Outside = -1, Plain = -1, Inner = -1;
#pragma omp target parallel num_threads(2) map(Outside, Plain, Inner)
#pragma omp single
  {
#pragma omp task shared(Plain)
    Plain = omp_in_final();
#pragma omp task final(1) shared(Inner)
    {
#pragma omp task shared(Inner)
      Inner = omp_in_final();
    }
#pragma omp taskwait
    Outside = omp_in_final();
  }
  CHECK_EQ(Outside, 0);
  CHECK_EQ(Plain, 0);
  CHECK_EQ(Inner, 1);
}

// A firstprivate counter starts again in each task.
CASE(TaskloopsHaveTheTasksAskedFor) {
  int ByNumber = 0, ByGrain = 0, Last = -1, Empty = 0, None = (int)atRunTime(0);
#pragma omp target parallel num_threads(2) map(ByNumber, ByGrain, Last, Empty)
#pragma omp single
  {
    int Seen = 0;
#pragma omp taskloop num_tasks(7) firstprivate(Seen) lastprivate(Last)
    for (int I = 0; I < Width; ++I)
      add(&ByNumber, Seen++ == 0), Last = I;
#pragma omp taskloop grainsize(10) firstprivate(Seen)
    for (int I = Width; I > 0; --I)
      add(&ByGrain, Seen++ == 0);
#pragma omp taskloop
    for (int I = 0; I < None; ++I)
      add(&Empty, 1);
  }
  CHECK_EQ(ByNumber, 7);
  CHECK_IN(ByGrain, 6, 10);
  CHECK_EQ(Last, Width - 1);
  CHECK_EQ(Empty, 0);
}

CASE(EmptyTaskloopsWithConstantBounds) {
  int Ran = 0;
#pragma omp target map(Ran)
  {
#pragma omp taskloop grainsize(1) collapse(2) shared(Ran)
    for (unsigned char I = 5; I > 5; I -= 3)
      for (unsigned J = 0; J < 95; J += 3)
        add(&Ran, 1);
#pragma omp taskloop grainsize(1) shared(Ran)
    for (unsigned I = 9; I < 4; ++I)
      add(&Ran, 1);
#pragma omp taskloop grainsize(1) shared(Ran)
    for (unsigned I = 4; I < 4; ++I)
      add(&Ran, 1);
  }
  CHECK_EQ(Ran, 0);
}

CASE(TaskReductions) {
  int Group = 5, Loop = 5, Region = 5;
#pragma omp target map(Group, Loop, Region)
  {
#pragma omp taskgroup task_reduction(+ : Group)
    for (int I = 1; I <= Width; ++I) {
#pragma omp task in_reduction(+ : Group)
      Group += I;
    }
#pragma omp taskloop reduction(+ : Loop) num_tasks(3)
    for (int I = 1; I <= Width; ++I)
      Loop += I;
#pragma omp parallel for reduction(task, + : Region) num_threads(5)
    for (int I = 1; I <= Width; ++I) {
#pragma omp task in_reduction(+ : Region)
      Region += I;
    }
  }
  CHECK_EQ(Group, 5055);
  CHECK_EQ(Loop, 5055);
  CHECK_EQ(Region, 5055);
}
