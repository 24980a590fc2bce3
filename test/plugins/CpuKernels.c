/// \file
/// Kernels for what only the CPU device must get right: libomp's threads, and signals.
#undef NDEBUG
#include <assert.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int omp_get_device_num(void);
int omp_get_level(void);
int omp_get_num_teams(void);
int omp_get_team_num(void);
int omp_get_thread_num(void);
int omp_is_initial_device(void);

int64_t Counter;

static volatile int Zero;
static char *volatile Nowhere = (char *)8;

__attribute__((constructor)) static void construct(void) {
  if (getenv("CRASH_IN_CONSTRUCTOR"))
    *Nowhere = 1;
}

void deviceNumbers(int64_t *Out) {
#pragma omp parallel num_threads(3)
  {
    int64_t *Slot = &Out[omp_get_thread_num()];
#pragma omp task firstprivate(Slot)
    *Slot = omp_is_initial_device() ? -1 : omp_get_device_num();
  }
}

void countTeams(int64_t *Out) {
#pragma omp teams num_teams(100)
  Out[omp_get_team_num()] = omp_get_num_teams();
}

void countDefaultTeams(int64_t *Out) {
#pragma omp teams
  if (omp_get_team_num() == 0)
    *Out = omp_get_num_teams();
}

void level(int64_t *Out) { *Out = omp_get_level(); }

/// For the host's use: calls Body in the threads of a parallel region.
void inParallel(void (*Body)(void *), void *Context) {
#pragma omp parallel num_threads(2)
  Body(Context);
}

/// Raises Flags[0], then waits for Flags[1].
void handshake(volatile int64_t *Flags) {
  Flags[0] = 1;
  while (Flags[1] == 0) {
  }
}

void leave(int64_t Status) { exit((int)Status); }

static int recurse(volatile char *Outer) {
  volatile char Frame[256] = {Outer[0]};
  return Zero ? 0 : recurse(Frame) + Frame[1];
}

static void fault(int64_t Kind) {
  switch (Kind) {
  case 0:
    *Nowhere = 1;
    break;
  case 1:
    Counter /= Zero;
    break;
  case 2:
    __builtin_trap();
  case 3:
    assert(Zero == 42);
    break;
  case 4:
    abort();
  case 5:
    Counter = recurse((volatile char *)&Zero);
    break;
  case 6:
    printf("%d %s", Zero, Nowhere);
    break;
  default:
    raise(SIGBUS);
  }
  ++Counter;
}

void faultAlone(int64_t Kind) { fault(Kind); }

void faultInWorker(int64_t Kind) {
#pragma omp parallel num_threads(3)
  if (omp_get_thread_num() == 2)
    fault(Kind);
}

void faultInEveryTeam(int64_t Kind) {
#pragma omp teams num_teams(3)
  fault(Kind);
}

/// The initial thread stays busy, so a worker runs the task at the region's closing barrier.
void faultInTask(int64_t Kind) {
#pragma omp parallel num_threads(2)
#pragma omp master
  {
#pragma omp task
    fault(Kind);
    while (!Zero) {
    }
  }
}
