// Helper threads stay inside the process's affinity, and sleep when idle.
// RUN: half=$(python3 -c 'import os; print(*sorted(os.sched_getaffinity(0))[::2], sep=",")'); \
// RUN:   taskset -c $half %t
#define _GNU_SOURCE
#include "check.h"
#include <dirent.h>
#include <sched.h>

static void moveLargeArray(void) {
  enum { Bytes = 64 << 20 };
  char *Data = calloc(Bytes, 1);
  for (int Round = 0; Round < 3; ++Round) {
#pragma omp target map(Data[0 : Bytes])
    ++Data[Bytes - 1];
  }
  CHECK_EQ(Data[Bytes - 1], 3);
  free(Data);
}

static int countOtherThreads(int (*Matches)(int Thread)) {
  int Count = 0;
  DIR *Threads = opendir("/proc/self/task");
  for (const struct dirent *Entry; (Entry = readdir(Threads));) {
    const int Thread = atoi(Entry->d_name);
    Count += Thread != 0 && Thread != gettid() && Matches(Thread);
  }
  closedir(Threads);
  return Count;
}

static int mayLeaveTheAffinity(int Thread) {
  cpu_set_t Mine, Both;
  sched_getaffinity(0, sizeof Mine, &Mine);
  if (sched_getaffinity(Thread, sizeof Both, &Both) != 0)
    return 0;
  CPU_OR(&Both, &Both, &Mine);
  return !CPU_EQUAL(&Both, &Mine);
}

static int isRunning(int Thread) {
  char Path[64], State = 0;
  snprintf(Path, sizeof Path, "/proc/self/task/%d/stat", Thread);
  FILE *File = fopen(Path, "r");
  if (!File)
    return 0;
  const int Fields = fscanf(File, "%*d (%*[^)]) %c", &State);
  fclose(File);
  return Fields == 1 && State == 'R';
}

CASE(StayInsideTheAffinity) {
  moveLargeArray();
  CHECK_EQ(countOtherThreads(mayLeaveTheAffinity), 0);
}

// A thread that spins for good keeps this case from ending.
CASE(SleepWhenIdle) {
  moveLargeArray();
  for (int QuietLooks = 0; QuietLooks < 20; usleep(1000))
    QuietLooks = countOtherThreads(isRunning) ? 0 : QuietLooks + 1;
}
