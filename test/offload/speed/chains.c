// Loops of nowait regions on present data are ordered by a queue, and mean what they did before.
// RUN: %t
#include "check.h"
#include <sched.h>

enum { Steps = 40 };

static long Value;

static void set(int *Flag) { __atomic_store_n(Flag, 1, __ATOMIC_RELEASE); }

/// Holds back the tasks that depend on Item until Flag is set, so that they all meet in one chain.
/// Like any target task, this one runs on a thread of libomp's own.
static void holdBack(long *Item, int *Flag) {
#pragma omp target nowait if (0) depend(inout : Item[0])
  {
    while (!__atomic_load_n(Flag, __ATOMIC_ACQUIRE))
      ;
  }
}

/// Adds Steps to the device's copy, if the regions run in order from Start.
static void count(long *Item, long Start) {
  for (long Step = Start; Step < Start + Steps; ++Step) {
#pragma omp target nowait map(Item[0 : 1]) depend(inout : Item[0])
    {
      for (volatile int Turn = 0; Turn < 2000; ++Turn)
        ;
      *Item = *Item == Step ? Step + 1 : -1;
    }
  }
}

/// Waits for nothing.
static long onDevice(long *Item) {
  long Copy = -2;
  const int Device = omp_get_default_device();
  omp_target_memcpy(&Copy, omp_get_mapped_ptr(Item, Device), sizeof Copy, 0, 0,
                    omp_get_initial_device(), Device);
  return Copy;
}

CASE(EachKindOfWaitSeesTheWholeChain) {
  long Seen = Value = 0;
#pragma omp target data map(to : Value)
  {
    count(&Value, 0);
#pragma omp taskwait
    CHECK_EQ(onDevice(&Value), Steps);
    count(&Value, Steps);
#pragma omp taskwait depend(in : Value)
    CHECK_EQ(onDevice(&Value), 2 * Steps);
    count(&Value, 2 * Steps);
#pragma omp target map(from : Seen) map(Value) depend(in : Value)
    Seen = Value;
    CHECK_EQ(Seen, 3 * Steps);
    count(&Value, 3 * Steps);
#pragma omp target update from(Value) depend(in : Value)
    CHECK_EQ(Value, 4 * Steps);
    count(&Value, 4 * Steps);
#pragma omp task if (0) depend(in : Value)
    CHECK_EQ(onDevice(&Value), 5 * Steps);
  }
}

CASE(TaskgroupWaitsForTheTasksThatContinueAChain) {
  int Released = Value = 0;
#pragma omp target data map(to : Value)
  {
    holdBack(&Value, &Released);
    count(&Value, 0);
#pragma omp taskgroup
    {
      count(&Value, Steps);
      set(&Released);
    }
    CHECK_EQ(onDevice(&Value), 2 * Steps);
  }
}

CASE(BarriersSeeEveryThreadsChain) {
  long Items[3] = {0};
#pragma omp target data map(Items)
#pragma omp parallel num_threads(3)
  {
    const int Me = omp_get_thread_num();
    count(&Items[Me], 0);
#pragma omp barrier
    CHECK_EQ(onDevice(&Items[(Me + 1) % 3]), Steps);
#pragma omp barrier
    count(&Items[Me], Steps);
  }
  CHECK_EACH(3, Items[I], 2 * Steps);
}

CASE(AChildsChainIsNotItsParents) {
  int Released = 0;
  long Item = Value = 0;
#pragma omp target data map(Item)
  {
    holdBack(&Value, &Released);
    // The same dependence under another parent orders nothing.
#pragma omp task if (0) shared(Item)
    {
#pragma omp target nowait map(Item) depend(inout : Value)
      Item = 7;
#pragma omp taskwait
      CHECK_EQ(onDevice(&Item), 7);
    }
    set(&Released);
#pragma omp taskwait
  }
}

CASE(AHostTaskInTheMiddleKeepsItsPlace) {
  int Released = Value = 0;
#pragma omp target data map(Value)
  {
    holdBack(&Value, &Released);
    for (int Round = 0; Round < 3; ++Round) {
      count(&Value, Round * Steps);
      if (Round == 1) {
#pragma omp task depend(inout : omp_all_memory)
        CHECK_EQ(onDevice(&Value), 2 * Steps);
      } else {
#pragma omp task depend(in : Value)
        CHECK_EQ(onDevice(&Value), (Round + 1) * Steps);
      }
    }
    set(&Released);
#pragma omp taskwait
  }
  CHECK_EQ(Value, 3 * Steps);
}

CASE(ANewInputWaitsForItsHostTask) {
  long Input = Value = 0;
  omp_event_handle_t Ready;
#pragma omp target data map(Value, Input)
  {
#pragma omp task detach(Ready) depend(out : Input)
    {
    }
    count(&Value, 0);
    for (int Step = 0; Step < 3; ++Step) {
#pragma omp target nowait map(Value, Input) depend(in : Input) depend(inout : Value)
      Value += Input;
    }
    while (onDevice(&Value) != Steps)
      sched_yield();
    Input = 1000;
#pragma omp target update to(Input)
    omp_fulfill_event(Ready);
#pragma omp taskwait
  }
  CHECK_EQ(Value, Steps + 3000);
}

CASE(KernelsWithDifferentDependences) {
  long Even = 0, Odd = 0, Sum = 0;
  int Released = 0;
#pragma omp target data map(Even, Odd, Sum)
  {
    holdBack(&Even, &Released);
    for (int Step = 0; Step < Steps; ++Step) {
#pragma omp target nowait map(Even, Odd) depend(in : Even) depend(out : Odd)
      Odd = Even + 1;
#pragma omp target teams distribute parallel for nowait map(Odd) reduction(+ : Sum)                \
    depend(inout : Odd, Sum)
      for (int I = 0; I < 1000; ++I)
        Sum += Odd;
#pragma omp target nowait map(Even, Odd) depend(in : Odd) depend(out : Even)
      Even = Odd + 1;
    }
    set(&Released);
#pragma omp taskwait depend(in : Sum)
    CHECK_EQ(onDevice(&Sum), 1000L * Steps * Steps);
#pragma omp taskwait
  }
  CHECK_EQ(Even, 2 * Steps);
}

CASE(StepsThatMoveDataOrRunOnTheHost) {
  long Copied[Steps];
  int Released = Value = 0;
#pragma omp target data map(to : Value)
  {
    holdBack(&Value, &Released);
    for (int Step = 0; Step < Steps; ++Step) {
      count(&Value, Step * Steps);
      if (Step % 3 == 0) {
#pragma omp target nowait map(Value) map(from : Copied[Step : 1]) depend(inout : Value)
        Copied[Step] = Value;
        continue;
      }
      if (Step % 3 == 1) {
#pragma omp target update nowait from(Value) depend(inout : Value)
#pragma omp target nowait if (atRunTime(0)) map(Value, Copied) depend(inout : Value)
        Copied[Step] = Value;
        continue;
      }
      // One construct that runs now on the device and now on the host, where it reads the device's
      // copy through a function that only the host calls.
      long (*Peek)(long *) = onDevice;
      for (int OnHost = 0; OnHost < 2; ++OnHost) {
        long *Item = &Value, *Into = &Copied[Step];
#pragma omp target nowait device(OnHost ? omp_get_initial_device() : omp_get_default_device())     \
    firstprivate(Peek, Into) map(Item[0 : 1]) depend(inout : Value)
        if (OnHost)
          *Into = Peek(Item) - 1;
        else
          ++*Item;
      }
#pragma omp target nowait map(Value) depend(inout : Value)
      --Value;
    }
    set(&Released);
#pragma omp taskwait
  }
  CHECK_EACH(Steps, Copied[I], (I + 1) * Steps);
}

CASE(AThreadLimitEndsWithItsRegion) {
  int Released = 0, Limits[2] = {0};
  holdBack(&Value, &Released);
#pragma omp target nowait if (0) thread_limit(1) map(Limits) depend(inout : Value)
  Limits[0] = omp_get_thread_limit();
#pragma omp target nowait if (0) map(Limits) depend(inout : Value)
  Limits[1] = omp_get_thread_limit();
  set(&Released);
#pragma omp taskwait
  CHECK_EQ(Limits[1], omp_get_thread_limit());
}

CASE(ALongChainOverManySections) {
#ifdef TEST_SPIRV // Each launch of the test driver is a message to another process.
  enum { Length = 1500 };
#else
  enum { Length = 40000 };
#endif
  static long Cells[Length];
#pragma omp target data map(Cells)
  {
    for (int Step = 1; Step < Length; ++Step) {
#pragma omp target nowait map(Cells[Step - 1 : 2]) depend(inout : Value)
      Cells[Step] = Cells[Step - 1] + Step;
    }
#pragma omp taskwait
  }
  CHECK_EACH(Length, Cells[I], I * (I + 1) / 2);
}

CASE(IndependentRegionsAllRun) {
  long Cells[500] = {0};
#pragma omp target data map(Cells)
  {
    for (int Round = 0; Round < 2; ++Round) {
#pragma omp taskgroup
      for (int Step = 0; Step < COUNT(Cells); ++Step) {
#pragma omp target nowait map(Cells)
        Cells[Step] += Step;
      }
    }
  }
  CHECK_EACH(COUNT(Cells), Cells[I], 2 * I);
}

// These kernels wait for each other, which only the CPU device allows.
#ifndef TEST_GPU
/// Returns once Count kernels are inside. They share the host's counter by its address.
static void meet(long Counter, int Count) {
  add((int *)Counter, 1);
  while (__atomic_load_n((int *)Counter, __ATOMIC_RELAXED) < Count)
    sched_yield();
}

CASE(UnorderedKernelsOverlap) {
  int Independent = 0, Branches = 0, Chained = 0;
  long Counter = (long)&Independent, Own[2];
  for (int Task = 0; Task < 3; ++Task) {
#pragma omp target nowait
    meet(Counter, 3);
  }
#pragma omp taskwait

  Counter = (long)&Branches;
#pragma omp target data map(Value)
  {
    count(&Value, 0);
    // Branches that become ready later may take turns, for libomp then wakes no second thread.
#pragma omp taskwait depend(in : Value)
    for (int Task = 0; Task < 2; ++Task) {
#pragma omp target nowait depend(in : Value) depend(out : Own[Task])
      meet(Counter, 2);
    }
#pragma omp taskwait
  }

  Counter = (long)&Chained;
  for (int Step = 0; Step < 2 * Steps; ++Step) {
#pragma omp target nowait depend(in : Value) depend(inout : Own[Step % 2])
    meet(Counter, Step / 2 * 2 + 2);
  }
#pragma omp taskwait
  CHECK_EQ(Independent + Branches + Chained, 5 + 2 * Steps);
}

// RUN: test %cpu-devices = 0 || FERRY_CPU_DEVICES=2 %t DevicesRunTheirChainsTogether
CASE(DevicesRunTheirChainsTogether) {
  const int Devices = omp_get_num_devices();
  int Arrivals = 0, Own[Devices];
  const long Counter = (long)&Arrivals;
  for (int Step = 1; Step <= Steps; ++Step)
    for (int Device = 0; Device < Devices; ++Device) {
#pragma omp target nowait device(Device) depend(inout : Own[Device])
      meet(Counter, Step * Devices);
    }
#pragma omp taskwait
  CHECK_EQ(Arrivals, Steps * Devices);
}
#endif

// RUN: FERRY_CPU_DEVICES=%cpu-devices %t EachTaskKeepsItsDefaultDevice
CASE(EachTaskKeepsItsDefaultDevice) {
  const int Devices = omp_get_num_devices();
  int Released = 0, RanOn[6];
  holdBack(&Value, &Released);
  for (int Step = 0; Step < COUNT(RanOn); ++Step) {
    omp_set_default_device(Step / 2 % Devices);
#pragma omp target nowait map(from : RanOn[Step : 1]) depend(inout : Value)
    RanOn[Step] = omp_get_device_num();
  }
  omp_set_default_device(0);
  set(&Released);
#pragma omp taskwait
  CHECK_EACH(COUNT(RanOn), RanOn[I], I / 2 % Devices);
}
