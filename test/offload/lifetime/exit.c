// The program ends while work is in flight: with its own status and output, and no message.
// NO-MEMCHECK: The tool fails or hangs if a kernel runs at exit, in plain CUDA programs too.
// RUN: bash %S/Inputs/leaves.sh %t main-returns thread-exits team-exits deferred between endless
// RUN: rm -f trace.json; LIBOMPTARGET_PROFILE=trace.json \
// RUN:   bash %S/Inputs/leaves.sh %t thread-exits
// RUN: python3 -m json.tool trace.json > /dev/null
#include <omp.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { Threads = 4, N = 1000, Status = 7 };

static sem_t AtWork;

static void step(int *Data) {
  const int Before = Data[N - 1];
  int OnHost = 0;
#pragma omp target teams distribute parallel for map(Data[0 : N]) reduction(| : OnHost)
  for (int I = 0; I < N; ++I)
    ++Data[I], OnHost |= omp_is_initial_device();
  if (OnHost || Data[N - 1] != Before + 1)
    abort();
}

static void deferSteps(int *Data, int Count) {
  for (int Step = 0; Step < Count; ++Step) {
#pragma omp target map(Data[0 : N]) nowait depend(inout : Data[0])
    ++Data[N - 1];
  }
}

static void *work(void *Defers) {
  int Data[N] = {0};
  for (long Round = 0;; ++Round) {
    step(Data);
    omp_target_free(omp_target_alloc(N, 0), 0);
    if (Defers) {
      deferSteps(Data, 10);
#pragma omp taskwait
    }
    if (Round == 2)
      sem_post(&AtWork);
  }
}

/// Is in libomp alone at the end, as `work` is for moments.
static void *deferOnce(void *Unused) {
  int Data[N] = {0};
  deferSteps(Data, 1);
#pragma omp taskwait
  for (sem_post(&AtWork);;) {
#pragma omp task shared(Data)
    Data[0] ^= 1;
#pragma omp taskwait
  }
  return Unused;
}

static void *spin(void *Unused) {
  int Never = 0;
#pragma omp target enter data map(to : Never)
#pragma omp target map(Never)
  Never = 0;
  sem_post(&AtWork);
#pragma omp target map(Never)
  while (!*(volatile int *)&Never) {
  }
  return Unused;
}

static void awaitWorkers(int Count) {
  while (Count > 0)
    Count -= sem_wait(&AtWork) == 0;
  puts("leaving");
}

static void startThreads(int Count, void *(*Body)(void *), void *Argument) {
  for (pthread_t Thread; Count-- > 0; pthread_detach(Thread))
    if (pthread_create(&Thread, NULL, Body, Argument) != 0)
      abort();
}

static void *leave(void *Unused) {
  awaitWorkers(Threads);
  exit(Status);
}

int main(int Count, char **Arguments) {
  const char *How = Arguments[1];
  sem_init(&AtWork, 0, 0);
  if (strcmp(How, "main-returns") == 0) {
    startThreads(Threads, work, NULL);
    awaitWorkers(Threads);
  } else if (strcmp(How, "thread-exits") == 0) {
    startThreads(Threads - 1, work, NULL);
    startThreads(1, leave, NULL);
    work(&AtWork);
  } else if (strcmp(How, "team-exits") == 0) {
#pragma omp parallel num_threads(Threads + 1)
    omp_get_thread_num() == Threads ? leave(NULL) : work(&AtWork);
  } else if (strcmp(How, "deferred") == 0) {
    static int Data[N];
    startThreads(Threads, work, &AtWork);
    awaitWorkers(Threads);
    deferSteps(Data, 100);
    exit(Status);
  } else if (strcmp(How, "between") == 0) {
    startThreads(2, deferOnce, NULL);
    awaitWorkers(2);
  } else {
    startThreads(1, spin, NULL);
    awaitWorkers(1);
  }
  return Status;
}
