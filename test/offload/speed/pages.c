// What moves is what the program has now, though its pages are replaced after many moves.
// RUN: %t
#define _GNU_SOURCE
#include "check.h"
#include <sys/mman.h>

enum { Bytes = 16 << 20, N = Bytes / sizeof(int), Stride = 509, Samples = N / Stride };

static int *mapPages(void *Address) {
  const int Flags = MAP_PRIVATE | MAP_ANONYMOUS | (Address ? MAP_FIXED : 0);
  return mmap(Address, Bytes, PROT_READ | PROT_WRITE, Flags, -1, 0);
}

/// Sends Data there and back several times. Every page is checked in both directions.
static void roundTrips(int *Data, int Base) {
  for (int I = 0; I < Samples; ++I)
    Data[I * Stride] = Base + I;
  for (int Round = 1; Round <= 6; ++Round) {
#pragma omp target teams distribute parallel for map(always, tofrom : Data[0 : N])
    for (int I = 0; I < Samples; ++I)
      ++Data[I * Stride];
    CHECK_EACH(Samples, Data[I * Stride], Base + I + Round);
  }
}

#define REPLACED(Name, ...)                                                                        \
  CASE(Name) {                                                                                     \
    int *Data = mapPages(NULL);                                                                    \
    roundTrips(Data, 1000);                                                                        \
    CHECK(__VA_ARGS__);                                                                            \
    roundTrips(Data, 2000);                                                                        \
    munmap(Data, Bytes);                                                                           \
  }

static int mapAgain(void *Address, long Size) {
  const int Flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE;
  return munmap(Address, Size) == 0 &&
         mmap(Address, Size, PROT_READ | PROT_WRITE, Flags, -1, 0) == Address;
}

REPLACED(UnmappedAndMappedAgain, mapAgain(Data, Bytes))
REPLACED(OnePageReplaced, mapAgain(Data + N / 2, 4096))
REPLACED(MappedOver, mapPages(Data) == Data)
REPLACED(Discarded, madvise(Data, Bytes, MADV_DONTNEED) == 0)
REPLACED(RemappedOver,
         mremap(mapPages(NULL), Bytes, Bytes, MREMAP_MAYMOVE | MREMAP_FIXED, Data) == Data)

CASE(FreedAndAllocatedAgain) {
  for (int Round = 0; Round < 3; ++Round) {
    int *Data = malloc(Bytes);
    roundTrips(Data, 1000 * Round);
    free(Data);
  }
}

CASE(ReplacedWhileStillMapped) {
  int *Data = mapPages(NULL);
#pragma omp target enter data map(alloc : Data[0 : N])
  roundTrips(Data, 1000);
  CHECK(mapAgain(Data, Bytes));
  roundTrips(Data, 2000);
#pragma omp target exit data map(delete : Data[0 : N])
  munmap(Data, Bytes);
}

CASE(ForkedChildReadsItsMemoryAndExits) {
  int *Data = mapPages(NULL), Gate[2], Status = -1;
  roundTrips(Data, 1000);
  CHECK_EQ(pipe(Gate), 0);
  const pid_t Child = fork();
  if (Child == 0) {
    alarm(60);
    close(Gate[1]);
    CHECK_EQ(read(Gate[0], &Status, 1), 0);
    CHECK_EACH(Samples, Data[I * Stride], 1006 + I);
    munmap(Data, Bytes);
    // compute-sanitizer's own exit handlers would stop it serving the parent.
    (getenv("TEST_UNDER_MEMCHECK") ? _exit : exit)(FailuresInCase);
  }
  // The parent's writes now go to new pages, which the child must not see and the device must.
  roundTrips(Data, 2000);
  close(Gate[1]);
  waitpid(Child, &Status, 0);
  CHECK_EQ(Status, 0);
  munmap(Data, Bytes);
}
