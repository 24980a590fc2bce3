// 64 threads that defer work on the same and on neighbouring data, and threads that come and go.
// RUN: %t AllStartAtOnce
// RUN: %t
// RUN: LIBOMPTARGET_PROFILE=trace.json LIBOMPTARGET_INFO=-1 %t ChainsBesideMappings 2> log \
// RUN:   || { grep -v '^omptarget\|^"PluginInterface"' log; false; }
// RUN: rm -rf profile; ferry run --out profile -- %t ThreadsComeAndGo
#include "check.h"
#include <pthread.h>

enum { Threads = 64, Rounds = 4, N = 300 };

static pthread_barrier_t Start;
static void (*ThreadBody)(int);

static void *startThread(void *Number) {
  pthread_barrier_wait(&Start);
  ThreadBody((int)(long)Number);
  return NULL;
}

/// On threads that libomp has not seen before.
static void runOnNewThreads(int Count, void (*Body)(int)) {
  pthread_t All[Threads];
  ThreadBody = Body;
  pthread_barrier_init(&Start, NULL, Count);
  for (long I = 0; I < Count; ++I)
    if (pthread_create(&All[I], NULL, startThread, (void *)I) != 0)
      abort();
  for (int I = 0; I < Count; ++I)
    pthread_join(All[I], NULL);
  pthread_barrier_destroy(&Start);
}

static void checkOwnRegion(int Thread) {
  int Seen = -1;
#pragma omp target map(Seen) nowait
  Seen = omp_is_initial_device() ? -1 : Thread;
#pragma omp taskwait
  CHECK_EQ(Seen, Thread);
}

CASE(AllStartAtOnce) { runOnNewThreads(Threads, checkOwnRegion); }

CASE(SameInputAndCounter) {
  static int Input[N];
  int Counter = 0;
  Input[N - 1] = 3;
#pragma omp parallel num_threads(Threads)
  {
    for (int Round = 0; Round < Rounds; ++Round) {
#pragma omp target map(to : Input) map(Counter) nowait
      add(&Counter, Input[N - 1]);
    }
  }
  CHECK_EQ(Counter, 3 * Threads * Rounds);
  CHECK(!isPresent(Input) && !isPresent(&Counter));
}

CASE(NeighbouringBytes) {
  unsigned char Bytes[3 * Threads] = {0};
#pragma omp parallel num_threads(Threads)
  {
    unsigned char *Mine = Bytes + 3 * omp_get_thread_num();
    for (int Round = 0; Round < Rounds; ++Round) {
#pragma omp target map(Mine[0 : 3]) nowait depend(inout : Mine[0])
      ++Mine[0], ++Mine[1], ++Mine[2];
    }
  }
  CHECK_EACH(3 * Threads, Bytes[I], Rounds);
}

// Chains borrow their data, and each removal of a mapping recalls what is lent.
CASE(ChainsBesideMappings) {
  static int Rows[Threads][N], Step[N];
  Step[0] = 2;
#pragma omp parallel num_threads(Threads)
  {
    int *Mine = Rows[omp_get_thread_num()];
#pragma omp target enter data map(to : Mine[0 : N], Step) nowait depend(out : Mine[0])
    for (int Round = 0; Round < 2 * Rounds; ++Round) {
#pragma omp target map(to : Step) nowait depend(inout : Mine[0])
      Mine[0] += Step[0], Mine[N - 1] += 1;
    }
#pragma omp target update from(Mine[0 : 1]) nowait depend(inout : Mine[0])
#pragma omp target exit data map(from : Mine[N - 1 : 1]) map(release : Step)                       \
    nowait depend(inout : Mine[0])
  }
  CHECK_EACH(Threads, Rows[I][0], 4 * Rounds);
  CHECK_EACH(Threads, Rows[I][N - 1], 2 * Rounds);
  CHECK(!isPresent(Rows) && !isPresent(Step));
}

static struct {
  int *Cells[Threads];
} Table;

static void attachOwnPointer(int Thread) {
  int Cell = Thread;
  int **Slot = &Table.Cells[Thread];
  *Slot = &Cell;
#pragma omp target map(Table.Cells[Thread][0 : 1]) nowait
  ++Table.Cells[Thread][0];
#pragma omp taskwait
  CHECK_EQ(Cell, Thread + 1);
  *Slot = NULL;
}

CASE(PointersInOneStruct) {
#pragma omp target data map(alloc : Table)
  runOnNewThreads(Threads, attachOwnPointer);
}

static void useRoutines(int Thread) {
  const int Device = omp_get_default_device(), Host = omp_get_initial_device();
  int Back = -1;
  void *Block = omp_target_alloc(sizeof(int) << Thread % 12, Device);
  CHECK_EQ(omp_target_memcpy(Block, &Thread, sizeof(int), 0, 0, Device, Host), 0);
  CHECK_EQ(omp_target_associate_ptr(&Back, Block, sizeof(int), 0, Device), 0);
#pragma omp target update from(Back) nowait
#pragma omp taskwait
  CHECK_EQ(omp_target_disassociate_ptr(&Back, Device), 0);
  omp_target_free(Block, Device);
  omp_pause_resource(omp_pause_soft, Device);
  CHECK_EQ(Back, Thread);
}

CASE(Routines) { runOnNewThreads(Threads, useRoutines); }

static int Visits[Threads];
static pthread_key_t Farewell;

static void visit(void *Count) {
  int *Mine = Count;
#pragma omp target map(Mine[0 : 1])
  ++*Mine;
}

/// Leaves the thread to wait for the first visit as it ends.
static void visitTwice(int Thread) {
  int *Mine = &Visits[Thread];
#pragma omp target map(Mine[0 : 1]) nowait
  ++*Mine;
  pthread_setspecific(Farewell, Mine);
}

// The key is newer than Ferry's and libomp's, so its destructor runs after theirs.
CASE(ThreadsComeAndGo) {
  enum { Waves = 24, Width = 8 };
  checkOwnRegion(0);
  pthread_key_create(&Farewell, visit);
  for (int Wave = 0; Wave < Waves; ++Wave)
    runOnNewThreads(Width, visitTwice);
  CHECK_EACH(Width, Visits[I], 2 * Waves);
}
