// `nowait` constructs run while the host computes, however many threads have ended, even if the
// host reaches no point where libomp could run a task.
// RUN: %t
// RUN: OMP_WAIT_POLICY=passive OMP_PROC_BIND=true %t
#include "check.h"
#include <malloc.h>
#include <pthread.h>
#include <sched.h>

struct Gate {
  int IsOpen;
  int WasPassed;
};

static void set(int *Flag) { __atomic_store_n(Flag, 1, __ATOMIC_RELEASE); }

#pragma omp begin declare target
/// Whether the flag is set within half a minute.
static int comes(int *Flag) {
#if !defined(__NVPTX__)
  for (int Turn = 0; Turn < 30000 && !__atomic_load_n(Flag, __ATOMIC_ACQUIRE); ++Turn)
    usleep(1000);
#endif
  return __atomic_load_n(Flag, __ATOMIC_ACQUIRE);
}
#pragma omp end declare target

/// A target task that runs on the host, so that it can wait for the host on any machine.
static void passWhenOpen(struct Gate *Gate, int *After) {
#pragma omp target nowait if (atRunTime(0)) is_device_ptr(Gate) depend(inout : *After)
  if (comes(&Gate->IsOpen))
    __atomic_store_n(&Gate->WasPassed, 1, __ATOMIC_RELEASE);
}

/// Every task is made before the first can end, and the last ends without a wait.
static void checkGraph(void) {
  int Input = 20, Left = 0, Right = 0, Sum = 0;
  struct Gate First = {0}, Last = {.IsOpen = 1};
  passWhenOpen(&First, &Input);
#pragma omp target enter data map(to : Input) nowait depend(inout : Input)
#pragma omp target map(Input, Left) nowait depend(in : Input) depend(out : Left)
  Left = Input + !omp_is_initial_device();
#pragma omp target map(Input, Right) nowait depend(in : Input) depend(out : Right)
  Right = Input + 1;
#pragma omp target map(Left, Right, Sum) nowait depend(in : Left, Right) depend(out : Sum)
  Sum = Left + Right;
#pragma omp target exit data map(release : Input) nowait depend(inout : Input, Sum)
  passWhenOpen(&Last, &Sum);
  set(&First.IsOpen);
  CHECK(comes(&Last.WasPassed));
  CHECK_EQ(Sum, 42);
#pragma omp taskwait
  CHECK(First.WasPassed);
}

CASE(InARow) { checkGraph(); }

static void *checkGraphAndEnd(void *Unused) {
  checkGraph();
  return Unused;
}

CASE(AfterThreadsEnd) {
  for (int Ended = 0; Ended < 100 && !FailuresInCase; ++Ended) {
    pthread_t Thread;
    pthread_create(&Thread, NULL, checkGraphAndEnd, NULL);
    pthread_join(Thread, NULL);
  }
}

CASE(InBusyTeams) {
  for (int Threads = 1; Threads <= 3; ++Threads)
#pragma omp parallel num_threads(Threads)
    checkGraph();
}

CASE(InExplicitTasks) {
#pragma omp parallel num_threads(2)
#pragma omp task
  checkGraph();
}

CASE(AfterHostTasks) {
  int Order = 0;
  struct Gate First = {0}, Last = {.IsOpen = 1};
#pragma omp task depend(out : Order) shared(Order)
  Order = 1;
#pragma omp taskwait
  passWhenOpen(&First, &Order);
  passWhenOpen(&Last, &Order);
  set(&First.IsOpen);
  CHECK(comes(&Last.WasPassed));
#pragma omp taskwait
}

static void waitForTheOlderOnly(void) {
  int Older = 0, Newer = 0;
  struct Gate Late = {0};
#pragma omp target map(Older) nowait depend(out : Older)
  Older = 1;
  passWhenOpen(&Late, &Newer);
#pragma omp taskwait depend(in : Older)
  CHECK_EQ(Older, 1);
  set(&Late.IsOpen);
#pragma omp taskwait
  CHECK(Late.WasPassed);
}

CASE(WaitForOneTaskLeavesTheOthers) {
  waitForTheOlderOnly();
#if !__has_feature(thread_sanitizer) // Under a tool, libomp aborts at a team's `taskwait depend`.
#pragma omp parallel num_threads(2)
  waitForTheOlderOnly();
#endif
}

CASE(BarrierWaitsForTheChildrenOfTasks) {
  for (int Round = 0; Round < 60; ++Round) {
    int Done[3] = {0}, Threads = Round % 3 + 1;
#pragma omp parallel num_threads(Threads)
    {
      int *Mine = &Done[omp_get_thread_num()];
#pragma omp task
#pragma omp target map(Mine[0 : 1]) nowait
      *Mine = 1;
    }
    CHECK_EACH(Threads, Done[I], 1);
  }
}

CASE(ExclusiveTasksTakeTurns) {
  int Count = 0;
  for (int Task = 0; Task < 200; ++Task)
#pragma omp target map(always, tofrom : Count) nowait depend(mutexinoutset : Count)
    ++Count;
#pragma omp taskwait
  CHECK_EQ(Count, 200);
}

#if !__has_feature(address_sanitizer) && !__has_feature(thread_sanitizer) // Too slow there.
/// Two branches and a join, which form no chain.
static void addDiamond(int Cells[3], struct Gate *Join) {
  for (int Side = 1; Side <= 2; ++Side)
#pragma omp target nowait if (atRunTime(0)) depend(in : Cells[0]) depend(out : Cells[Side])
    ++Cells[Side];
  passWhenOpen(Join, &Cells[0]);
}

CASE(NoWaitEverAndNoGrowth) {
  int Cells[3] = {0};
  long Before = 0;
  for (int Step = 0; Step < 20000; ++Step) {
    struct Gate Join = {.IsOpen = 1};
    addDiamond(Cells, &Join);
    while (!__atomic_load_n(&Join.WasPassed, __ATOMIC_ACQUIRE))
      sched_yield();
    if (Step == 2000)
      Before = (long)(mallinfo2().uordblks + mallinfo2().hblkhd);
  }
  CHECK_IN((long)(mallinfo2().uordblks + mallinfo2().hblkhd), 0, Before + (4 << 20));
#pragma omp taskwait
  CHECK_EQ(Cells[1] + Cells[2], 40000);
}

CASE(LongGraphThatEndsBeforeTheWait) {
  int Cells[3] = {0};
  struct Gate First = {0}, Join = {.IsOpen = 1}, Last = {.IsOpen = 1};
  passWhenOpen(&First, &Cells[0]);
  for (int Step = 0; Step < 20000; ++Step)
    addDiamond(Cells, &Join);
  passWhenOpen(&Last, &Cells[0]);
  set(&First.IsOpen);
  CHECK(comes(&Last.WasPassed));
#pragma omp taskwait
  CHECK_EQ(Cells[1] + Cells[2], 40000);
}
#endif
