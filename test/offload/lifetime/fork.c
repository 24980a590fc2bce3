// A forked child offloads correctly or stops with one message. It never hangs, and can always exit.
// NO-MEMCHECK: Under the tool, a child's exit makes its parent's next wait for the GPU hang.
// RUN: ALONE=1 %t BeforeFirstUse
// RUN: %t
// RUN: LIBOMPTARGET_PROFILE=trace.json %t WhileOthersWork
#include "check.h"
#include <pthread.h>
#include <semaphore.h>

enum { N = 1000, Threads = 3, Forks = OnGpu ? 4 : 20, Stopped = 1 };

static char ChildSaid[1024];
static int IsChild;

/// To LeakSanitizer, a child has lost all that its parent's other threads held.
__attribute__((used)) int __lsan_is_turned_off(void) { return IsChild; }

/// Returns the child's exit status, or 128 plus its signal.
static int inChild(void (*Body)(void)) {
  int Pipe[2], Status = 0;
  if (pipe(Pipe) != 0)
    abort();
  const pid_t Child = fork();
  if (Child == 0) {
    IsChild = 1;
    alarm(100);
    dup2(Pipe[1], STDERR_FILENO);
    Body();
    exit(Failures ? 2 : 0);
  }
  close(Pipe[1]);
  FILE *Said = fdopen(Pipe[0], "r");
  ChildSaid[fread(ChildSaid, 1, sizeof ChildSaid - 1, Said)] = 0;
  fclose(Said);
  waitpid(Child, &Status, 0);
  CONTEXT("%.120s", ChildSaid);
  return WIFSIGNALED(Status) ? 128 + WTERMSIG(Status) : WEXITSTATUS(Status);
}

static int childWasRefused(int Status) {
  return Status == Stopped && strstr(ChildSaid, "ferry: error:") == ChildSaid &&
         strstr(ChildSaid, "fork") && strchr(ChildSaid, '\n') == strrchr(ChildSaid, '\n');
}

static void offload(void) {
  int Data[N] = {0}, OnHost = 0;
#pragma omp target teams distribute parallel for map(Data) reduction(| : OnHost)
  for (int I = 0; I < N; ++I)
    Data[I] = I, OnHost |= omp_is_initial_device();
  CHECK_EQ(OnHost, 0);
  CHECK_EACH(N, Data[I], I);
}

static void doNothing(void) {}

/// Only the CPU device survives a fork.
static void checkChildOffloads(void (*Body)(void)) {
  const int Status = inChild(Body);
  if (OnGpu)
    CHECK(childWasRefused(Status));
  else
    CHECK_EQ(Status, 0);
}

CASE(BeforeFirstUse) {
  const int Status = inChild(offload);
  // Unless this case runs alone, the device has been in use.
  if (!OnGpu || getenv("ALONE"))
    CHECK_EQ(Status, 0);
  offload();
}

static int Kept = 1;

static void readKept(void) {
  int Seen = 0;
#pragma omp target map(Kept) map(from : Seen)
  Seen = Kept++;
  CHECK_EQ(Seen, 2);
}

CASE(AfterFirstUse) {
#pragma omp target data map(to : Kept)
  {
#pragma omp target map(Kept)
    ++Kept;
    CHECK_EQ(inChild(doNothing), 0);
    checkChildOffloads(readKept);
    checkChildOffloads(offload);
    readKept();
  }
}

static int Count;

static void countDeferred(void) {
  for (int Step = 0; Step < 20; ++Step) {
#pragma omp target map(Count) nowait depend(inout : Count)
    ++Count;
  }
}

static void countToTwenty(void) {
  Count = 0;
  countDeferred();
#pragma omp taskwait
  CHECK_EQ(Count, 20);
}

CASE(AfterDeferredWork) {
  countToTwenty();
  CHECK_EQ(inChild(doNothing), 0);
  checkChildOffloads(countToTwenty);
  countToTwenty();
}

// The parent's tasks are not the child's, and the child's must not join their chain.
CASE(WithTasksThatHaveNotStarted) {
  omp_event_handle_t Gate;
  Count = 0;
#pragma omp task detach(Gate) depend(out : Count)
  {
  }
  countDeferred();
  checkChildOffloads(countToTwenty);
  omp_fulfill_event(Gate);
#pragma omp taskwait
  CHECK_EQ(Count, 20);
}

static sem_t AtWork;
static int IsOver;
static int Shared[100 * N];

static void copyShared(void) {
  int Seen = 0;
#pragma omp target map(to : Shared) map(from : Seen)
  Seen = Shared[N];
  CHECK_EQ(Seen, 5);
  omp_target_free(omp_target_alloc(N, 0), 0);
}

static void *work(void *Unused) {
  copyShared();
  sem_post(&AtWork);
  while (!__atomic_load_n(&IsOver, __ATOMIC_RELAXED))
    copyShared();
  return Unused;
}

CASE(WhileOthersWork) {
  pthread_t Workers[Threads];
  Shared[N] = 5;
  sem_init(&AtWork, 0, 0);
  for (int I = 0; I < Threads; ++I)
    CHECK_EQ(pthread_create(&Workers[I], NULL, work, NULL), 0);
  for (int I = 0; I < Threads; ++I)
    sem_wait(&AtWork);
  for (int Fork = 0; Fork < Forks && !FailuresInCase; ++Fork) {
    CHECK_EQ(inChild(doNothing), 0);
    const int Status = inChild(copyShared);
    if (!childWasRefused(Status))
      CHECK_EQ(Status, 0);
  }
  __atomic_store_n(&IsOver, 1, __ATOMIC_RELAXED);
  for (int I = 0; I < Threads; ++I)
    pthread_join(Workers[I], NULL);
}
