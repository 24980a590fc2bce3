// The omp_* queries in every context.
// RUN: %t
#include "check.h"

typedef struct {
  int Thread, Threads, Team, Teams, Level, ActiveLevel, InParallel, Ancestor, OuterSize;
} Place;

static Place here(void) {
  const int Level = omp_get_level();
  return (Place){omp_get_thread_num(),
                 omp_get_num_threads(),
                 omp_get_team_num(),
                 omp_get_num_teams(),
                 Level,
                 omp_get_active_level(),
                 omp_in_parallel(),
                 omp_get_ancestor_thread_num(Level > 0),
                 omp_get_team_size(Level > 0)};
}

static void checkPlace(const char *Where, Place Got, Place Expected) {
  CONTEXT("%s", Where);
  CHECK_EQ(Got.Thread, Expected.Thread);
  CHECK_EQ(Got.Threads, Expected.Threads);
  CHECK_EQ(Got.Team, Expected.Team);
  CHECK_EQ(Got.Teams, Expected.Teams);
  CHECK_EQ(Got.Level, Expected.Level);
  CHECK_EQ(Got.ActiveLevel, Expected.ActiveLevel);
  CHECK_EQ(Got.InParallel, Expected.InParallel);
  CHECK_EQ(Got.Ancestor, Expected.Ancestor);
  CHECK_EQ(Got.OuterSize, Expected.OuterSize);
}

static const Place Initial = {0, 1, 0, 1, 0, 0, 0, 0, 1};

CASE(GenericKernel) {
  Place Before, Inside, Nested, AfterNested, Inactive, After;
#pragma omp target map(from : Before, Inside, Nested, AfterNested, Inactive, After)
  {
    Before = here();
#pragma omp parallel num_threads(5)
    if (omp_get_thread_num() == 3) {
      Inside = here();
#pragma omp parallel num_threads(1)
      Nested = here();
      AfterNested = here();
    }
#pragma omp parallel if (0)
    Inactive = here();
    After = here();
  }
  checkPlace("before", Before, Initial);
  checkPlace("inside", Inside, (Place){3, 5, 0, 1, 1, 1, 1, 3, 5});
  checkPlace("nested", Nested, (Place){0, 1, 0, 1, 2, 1, 1, 3, 5});
  checkPlace("after nested", AfterNested, Inside);
  checkPlace("inactive", Inactive, (Place){0, 1, 0, 1, 1, 0, 0, 0, 1});
  checkPlace("after", After, Initial);
}

CASE(SpmdKernel) {
  Place Inside, Nested, Alone;
#pragma omp target parallel num_threads(40) map(from : Inside, Nested)
  if (omp_get_thread_num() == 35) {
#pragma omp parallel if (0)
    Nested = here();
    Inside = here();
  }
  checkPlace("inside", Inside, (Place){35, 40, 0, 1, 1, 1, 1, 35, 40});
  checkPlace("nested", Nested, (Place){0, 1, 0, 1, 2, 1, 1, 35, 40});
#pragma omp target parallel num_threads(1) map(from : Alone)
  Alone = here();
  checkPlace("alone", Alone, (Place){0, 1, 0, 1, 1, 0, 0, 0, 1});
}

CASE(Teams) {
  Place InTeams, InLoop;
#pragma omp target teams distribute num_teams(3) dist_schedule(static, 1) map(from : InTeams)
  for (int I = 0; I < 3; ++I)
    if (I == 2)
      InTeams = here();
  checkPlace("teams", InTeams, (Place){0, 1, 2, 3, 0, 0, 0, 0, 1});
#pragma omp target teams distribute parallel for num_teams(3) thread_limit(2) num_threads(2)       \
    dist_schedule(static, 2) schedule(static, 1) map(from : InLoop)
  for (int I = 0; I < 6; ++I)
    if (I == 5)
      InLoop = here();
  checkPlace("combined", InLoop, (Place){1, 2, 2, 3, 1, 1, 1, 1, 2});
}

CASE(NumbersStayInRangeInDefaultLoop) {
  int Wrong = 0;
#pragma omp target teams distribute parallel for map(Wrong)
  for (int I = 0; I < 100000; ++I) {
    const Place P = here();
    add(&Wrong, P.Thread >= P.Threads || P.Team >= P.Teams || P.Level != 1 ||
                    P.Threads > omp_get_thread_limit());
  }
  CHECK_EQ(Wrong, 0);
}

CASE(KernelStartsAfreshInsideHostParallel) {
  Place Places[2];
#pragma omp parallel num_threads(2)
  {
    Place P;
#pragma omp target map(from : P)
    P = here();
    Places[omp_get_thread_num()] = P;
  }
  checkPlace("second host thread", Places[1], Initial);
}

CASE(LevelsOutOfRange) {
  int Ancestor = 0, Size = 0;
#pragma omp target map(Ancestor, Size)
  Ancestor = omp_get_ancestor_thread_num(2), Size = omp_get_team_size(-1);
  CHECK_EQ(Ancestor, -1);
  CHECK_EQ(Size, -1);
}

CASE(SetNumThreads) {
  int Most = 0, Threads = 0;
#pragma omp target map(Most, Threads)
  {
    omp_set_num_threads(3);
    Most = omp_get_max_threads();
#pragma omp parallel
    add(&Threads, 1);
  }
  CHECK_EQ(Most, 3);
  CHECK_EQ(Threads, 3);
}

CASE(Limits) {
  int Limit = 0, Most = 0, Threads = 0, Processors = 0;
#pragma omp target teams distribute num_teams(1) thread_limit(20)                                  \
    map(Limit, Most, Threads, Processors)
  for (int Once = 0; Once < 1; ++Once) {
#pragma omp parallel
#pragma omp single
    {
      Limit = omp_get_thread_limit(), Threads = omp_get_num_threads();
      Most = omp_get_max_threads(), Processors = omp_get_num_procs();
    }
  }
  CHECK_EQ(Limit, 20);
  CHECK_IN(Threads, 1, 20);
  CHECK(Most >= 1 && Processors >= 1);
}

CASE(Devices) {
  int Number = -1, Count = -1, Host = -1;
#pragma omp target map(Number, Count, Host)
  Number = omp_get_device_num(), Count = omp_get_num_devices(), Host = omp_get_initial_device();
  CHECK_EQ(Number, omp_get_default_device());
  CHECK_EQ(Count, omp_get_num_devices());
  CHECK_EQ(Host, omp_get_initial_device());
}

#ifndef TEST_SPIRV // Intel GPUs have no clock for kernels.
CASE(ClockAdvances) {
  double Tick = 0, Elapsed = 0;
#pragma omp target map(Tick, Elapsed)
  {
    const double Start = omp_get_wtime();
    while (Elapsed == 0)
      Elapsed = omp_get_wtime() - Start;
    Tick = omp_get_wtick();
  }
  CHECK(Elapsed > 0);
  CHECK(Tick > 0 && Tick < 1);
}
#endif
