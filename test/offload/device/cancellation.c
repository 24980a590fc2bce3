// `cancel` ends its construct if OMP_CANCELLATION allows, and does nothing otherwise.
// RUN: env OMP_CANCELLATION=true %t
// RUN: %t
#include "check.h"

CASE(TheDeviceKnowsTheSetting) {
  int OnDevice = -1;
#pragma omp target map(OnDevice)
  OnDevice = omp_get_cancellation();
  CHECK_EQ(OnDevice, getenv("OMP_CANCELLATION") != NULL);
}

// The other threads can leave the endless loop only by seeing the cancellation.
CASE(OtherThreadsSeeThatTheRegionIsCancelled) {
  for (int Wanted = 1; Wanted <= (OnGpu ? 100 : 4); Wanted += OnGpu ? 33 : 3) {
    CONTEXT("%d threads", Wanted);
    int Began = 0, Ended = 0, Next = 0;
#pragma omp target map(Began, Ended, Next)
    {
#pragma omp parallel num_threads(Wanted)
      {
        add(&Began, 1);
        if (omp_get_thread_num() == omp_get_num_threads() - 1) {
#pragma omp cancel parallel
        }
        while (omp_get_cancellation()) {
#pragma omp cancellation point parallel
        }
        add(&Ended, 1);
      }
#pragma omp parallel num_threads(Wanted)
      {
#pragma omp cancellation point parallel
#pragma omp barrier
        add(&Next, 1);
      }
    }
    CHECK_EQ(Began, Wanted);
    CHECK_EQ(Ended, omp_get_cancellation() ? 0 : Wanted);
    CHECK_EQ(Next, Wanted);
  }
}

CASE(ABarrierIsACancellationPoint) {
  int Passed = 0, Threads = 0, Sum = 0;
#pragma omp target parallel num_threads(OnGpu ? 96 : 3) map(Passed, Threads) reduction(+ : Sum)
  {
    add(&Threads, 1);
    if (omp_get_thread_num() == 0) {
#pragma omp cancel parallel
    }
#pragma omp barrier
    add(&Passed, 1);
    ++Sum;
  }
  CHECK_EQ(Passed, omp_get_cancellation() ? 0 : Threads);
  if (!omp_get_cancellation())
    CHECK_EQ(Sum, Threads);
}

// libomp pairs the cancelling thread's barrier with the region's last, and then hangs.
CASE(AReductionDoesNotWaitForThreadsThatLeft) {
  if (!OnGpu)
    return (void)puts("skipped AReductionDoesNotWaitForThreadsThatLeft: it is for GPUs");
  int Ran = 0, Sum = 0;
#pragma omp target parallel num_threads(96) map(Ran) reduction(+ : Sum)
  {
    if (omp_get_thread_num() == 40) {
#pragma omp cancel parallel
    }
    add(&Ran, 1);
    ++Sum;
  }
  CHECK_IN(Ran, omp_get_cancellation() ? 0 : 96, omp_get_cancellation() ? 95 : 96);
}

#define CANCEL_A_LOOP(...)                                                                         \
  OMP(for __VA_ARGS__)                                                                             \
  for (int I = 0; I < Trips; ++I) {                                                                \
    if (I == 0) {                                                                                  \
      OMP(cancel for)                                                                              \
    }                                                                                              \
    while (omp_get_cancellation()) {                                                               \
      OMP(cancellation point for)                                                                  \
    }                                                                                              \
    add(&Cancelled, 1);                                                                            \
  }

CASE(ACancelledLoopLeavesTheNextOneWhole) {
  enum { Trips = 1000 };
  int Cancelled = 0, Whole = 0;
#pragma omp target parallel num_threads(OnGpu ? 70 : 3) map(Cancelled, Whole)
  {
    CANCEL_A_LOOP(schedule(static))
    CANCEL_A_LOOP(schedule(static, 1))
#pragma omp for schedule(dynamic, 7)
    for (int I = 0; I < Trips; ++I) {
      if (I < 0) {
#pragma omp cancel for
      }
#pragma omp cancellation point for
      add(&Whole, 1);
    }
  }
  CHECK_EQ(Cancelled, omp_get_cancellation() ? 0 : 2 * Trips);
  CHECK_EQ(Whole, Trips);
}

CASE(ACancelledTaskgroupLeavesTheNextOneWhole) {
  int Ran[2] = {0};
#pragma omp target parallel num_threads(2) map(Ran)
#pragma omp single
  for (int Group = 0; Group < 2; ++Group) {
#pragma omp taskgroup
    {
#pragma omp task
      if (Group == 0) {
#pragma omp cancel taskgroup
      }
#pragma omp taskwait
#pragma omp task
      {
#pragma omp cancellation point taskgroup
        ++Ran[Group];
      }
    }
  }
  CHECK_EQ(Ran[0], !omp_get_cancellation());
  CHECK_EQ(Ran[1], 1);
}
