// Fork, exit and libraries on a GPU, whose driver works in no child and shuts down at exit.
// BUILD: ferry-cc %flags --offload-arch=sm_90 %s -o %t
// BUILD: ferry-c++ %flags --offload-arch=sm_90 -shared -fPIC %S/../lifetime/Inputs/owner.cpp \
// BUILD:   -o owner.so
// Freed blocks in glibc's cache for each thread count as in use, so the cache is off.
// RUN: GLIBC_TUNABLES=glibc.malloc.tcache_count=0 FAKE_CUDA_DEVICES=sm_90 %t reopen \
// RUN:   | FileCheck %s --check-prefix=REOPEN
// RUN: FAKE_CUDA_DEVICES=sm_90 %t fork 2>&1 | FileCheck %s --check-prefix=FORK
// RUN: FAKE_CUDA_DEVICES=sm_90 %t exit 2>&1 | FileCheck %s --check-prefix=EXIT --implicit-check-not=ferry:
#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { Threads = 4, Bytes = 2 << 20 };

static int Kept;
static sem_t AtWork;

static void release(void) {
#pragma omp target exit data map(release : Kept)
}

static void launch(void) {
#pragma omp target map(Kept)
  ++Kept;
}

static void doNothing(void) {}

static void reportChild(const char *Name, void (*Body)(void)) {
  int Status = 0;
  if (fork() == 0)
    Body(), exit(0);
  wait(&Status);
  fprintf(stderr, "%s: %d\n", Name, WIFEXITED(Status) ? WEXITSTATUS(Status) : -1);
}

// FORK: before first use: 0
// FORK-NEXT: ferry: error: {{.*}}forked after its parent had started the GPU
// FORK-NEXT: after first use: 1
// FORK-NEXT: only an exit handler: 0
// FORK-NEXT: a newer exit handler: 0
// FORK-NOT: ferry:
static void forkChildren(void) {
  reportChild("before first use", launch);
  atexit(release);
#pragma omp target enter data map(to : Kept)
  reportChild("after first use", launch);
  reportChild("only an exit handler", doNothing);
  launch();
  atexit(release);
  reportChild("a newer exit handler", doNothing);
}

/// Large enough to be staged by several threads, and then pinned.
static void *copyForEver(void *Unused) {
  for (int Round = 0;; ++Round) {
    char *Data = calloc(Bytes, 1);
    for (int Move = 0; Move < 4; ++Move) {
#pragma omp target enter data map(to : Data[0 : Bytes])
      Data[Bytes / 2] = 1;
#pragma omp target exit data map(from : Data[0 : Bytes])
      if (Data[Bytes / 2])
        abort();
      launch();
    }
    free(Data);
    if (Round == 1)
      sem_post(&AtWork);
  }
}

// EXIT: leaving
static void leaveBusyThreads(void) {
  sem_init(&AtWork, 0, 0);
  pthread_t Thread;
  for (int I = 0; I < Threads; ++I)
    if (pthread_create(&Thread, NULL, copyForEver, NULL) != 0)
      abort();
  for (int I = 0; I < Threads; ++I)
    sem_wait(&AtWork);
  puts("leaving");
}

static long heapAfterOpening(int Count) {
  for (int Report = 0; Count-- > 0;) {
    void *Library = dlopen("./owner.so", RTLD_NOW);
    ((void (*)(int *))dlsym(Library, "addCall"))(&Report);
    dlclose(Library);
  }
  return mallinfo2().uordblks;
}

// REOPEN: {{^-?[0-9]}} bytes for each
static void reopen(void) {
  const long Warm = heapAfterOpening(50);
  printf("%ld bytes for each\n", (heapAfterOpening(500) - Warm) / 500);
}

int main(int Count, char **Arguments) {
  if (strcmp(Arguments[1], "fork") == 0)
    forkChildren();
  else if (strcmp(Arguments[1], "reopen") == 0)
    reopen();
  else
    leaveBusyThreads();
}
