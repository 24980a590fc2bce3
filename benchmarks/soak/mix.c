#include "mix.h"

#include <omp.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { ArenaInts = 1 << 20, Visitors = 3 };

/// What one step works on: Data[I] starts as First + I, and must end as that plus what was added.
typedef struct {
  int *Data;
  int Count;
  int First;
} Span;

typedef struct {
  int Count;
  int *Data;
} Row;
#pragma omp declare mapper(Row R) map(R, R.Data[0 : R.Count])

#pragma omp declare target
int Increment;
#pragma omp end declare target

#define REQUIRE(Condition) ((Condition) ? (void)0 : stop(__func__, #Condition))

static void stop(const char *Step, const char *Condition) {
  fprintf(stderr, "soak: wrong answer in %s: not true: %s\n", Step, Condition);
  _Exit(1);
}

static int hasGained(Span S, int Added) {
  int Wrong = 0;
  for (int I = 0; I < S.Count; ++I)
    Wrong |= S.Data[I] != S.First + I + Added;
  return !Wrong && !omp_target_is_present(S.Data, omp_get_default_device());
}

static Span partOf(Span S, int Index, int Parts) {
  const int Begin = S.Count * Index / Parts, End = S.Count * (Index + 1) / Parts;
  return (Span){S.Data + Begin, End - Begin, S.First + Begin};
}

static void addOne(int *Data, int Count) {
#pragma omp target teams distribute parallel for map(Data[0 : Count])
  for (int I = 0; I < Count; ++I)
    Data[I] += 1;
}

// Each step returns the number of constructs and device routines in it.

static int loop(Span S) {
  addOne(S.Data, S.Count);
  REQUIRE(hasGained(S, 1));
  return 1;
}

static int scalars(Span S) {
  int Private[3] = {S.First, 1, 2}, Result = 0, OnHost = 1;
#pragma omp target firstprivate(Private) map(from : Result, OnHost)
  {
    Result = Private[0] + Private[2];
    OnHost = omp_is_initial_device();
  }
  REQUIRE(Result == S.First + 2 && !OnHost);
  return 1;
}

static int reduction(Span S) {
  const int *Data = S.Data, Count = S.Count;
  long Sum = 0;
  int Most = 0;
#pragma omp target teams distribute parallel for map(to : Data[0 : Count]) reduction(+ : Sum)      \
    reduction(max : Most)
  for (int I = 0; I < Count; ++I) {
    Sum += Data[I];
    Most = Data[I] > Most ? Data[I] : Most;
  }
  REQUIRE(Sum == Count * (2L * S.First + Count - 1) / 2 && Most == S.First + Count - 1);
  return 1;
}

static int dataRegion(Span S) {
  int *Data = S.Data;
#pragma omp target data map(to : Data[0 : S.Count])
  {
    addOne(Data, S.Count);
#pragma omp target update from(Data[0 : S.Count])
    for (int I = 0; I < S.Count; ++I)
      Data[I] += 10;
#pragma omp target update to(Data[0 : S.Count])
#pragma omp target data map(always, from : Data[0 : S.Count]) use_device_ptr(Data)
    REQUIRE(Data != S.Data);
  }
  REQUIRE(hasGained(S, 11));
  return 5;
}

static int referenceCounts(Span S) {
  int *Data = S.Data;
#pragma omp target enter data map(to : Data[0 : S.Count])
#pragma omp target enter data map(alloc : Data[1 : 1])
  Data[1] = -1;
#pragma omp target exit data map(release : Data[0 : S.Count])
#pragma omp target exit data map(from : Data[0 : S.Count])
  REQUIRE(hasGained(S, 0));
  return 4;
}

static int mappers(Span S) {
  Row Rows[4];
  for (int I = 0; I < 4; ++I)
    Rows[I] = (Row){partOf(S, I, 4).Count, partOf(S, I, 4).Data};
#pragma omp target map(Rows[0 : 4])
  for (int R = 0; R < 4; ++R)
    for (int I = 0; I < Rows[R].Count; ++I)
      Rows[R].Data[I] += 2;
  REQUIRE(hasGained(S, 2) && Rows[0].Data == S.Data);
  return 1;
}

static int global(Span S) {
  int Seen = 0;
  Increment = S.First;
#pragma omp target update to(Increment)
#pragma omp target map(from : Seen)
  Seen = Increment++;
#pragma omp target update from(Increment)
  REQUIRE(Seen == S.First && Increment == S.First + 1);
  return 3;
}

// libomp keeps a record of each address that a task's children have depended on, so these are few.
static int dependentTasks(Span S) {
  static char Tokens[64];
  const char *Token = &Tokens[S.First % 64];
  int *Data = S.Data;
  const int Count = S.Count, Steps = 1 + S.First % 6;
#pragma omp target enter data map(to : Data[0 : Count]) nowait depend(out : Token[0])
  for (int Step = 0; Step < Steps; ++Step) {
#pragma omp target nowait depend(inout : Token[0])
    for (int I = 0; I < Count; ++I)
      Data[I] += 1;
  }
#pragma omp target exit data map(from : Data[0 : Count]) nowait depend(inout : Token[0])
#pragma omp taskwait
  REQUIRE(hasGained(S, Steps));
  return Steps + 2;
}

static int independentTasks(Span S) {
  for (int Part = 0; Part < 4; ++Part) {
    int *Data = partOf(S, Part, 4).Data;
    const int Count = partOf(S, Part, 4).Count;
#pragma omp target map(Data[0 : Count]) nowait
    for (int I = 0; I < Count; ++I)
      Data[I] += 3;
  }
#pragma omp taskwait
  REQUIRE(hasGained(S, 3));
  return 4;
}

static int routines(Span S) {
  const int Device = omp_get_default_device(), Host = omp_get_initial_device();
  const size_t Bytes = S.Count * sizeof(int);
  char *Block = omp_target_alloc(2 * Bytes, Device);
  REQUIRE(Block && omp_target_memcpy(Block, S.Data, Bytes, 0, 0, Device, Host) == 0);
  REQUIRE(omp_target_memcpy(Block, Block, Bytes, Bytes, 0, Device, Device) == 0);
  REQUIRE(omp_target_associate_ptr(S.Data, Block, Bytes, Bytes, Device) == 0);
  REQUIRE(omp_get_mapped_ptr(S.Data, Device) == Block + Bytes);
  addOne(S.Data, S.Count);
  REQUIRE(omp_target_disassociate_ptr(S.Data, Device) == 0);
  REQUIRE(omp_target_memcpy(S.Data, Block, Bytes, 0, Bytes, Host, Device) == 0);
  omp_target_free(Block, Device);
  REQUIRE(hasGained(S, 1));
  return 9;
}

static void *visit(void *Part) {
  loop(*(Span *)Part);
  return NULL;
}

static int passingThreads(Span S) {
  pthread_t Threads[Visitors];
  Span Parts[Visitors];
  for (int I = 0; I < Visitors; ++I) {
    Parts[I] = partOf(S, I, Visitors);
    REQUIRE(pthread_create(&Threads[I], NULL, visit, &Parts[I]) == 0);
  }
  for (int I = 0; I < Visitors; ++I)
    pthread_join(Threads[I], NULL);
  return Visitors;
}

static int randomBelow(int Limit) {
  static uint64_t State = 1;
  State = State * 6364136223846793005U + 1442695040888963407U;
  return (int)((State >> 33) % Limit);
}

static Span nextSpan(int LargeOneIn) {
  static int Arena[ArenaInts];
  const int IsLarge = randomBelow(LargeOneIn) == 0;
  const int Least = IsLarge ? (2 + randomBelow(2)) << (11 + randomBelow(6)) : 4 << randomBelow(10);
  Span S = {.Count = Least + randomBelow(IsLarge ? 64 : Least), .First = randomBelow(1 << 20)};
  S.Data = Arena + randomBelow(ArenaInts - S.Count);
  for (int I = 0; I < S.Count; ++I)
    S.Data[I] = S.First + I;
  return S;
}

long runMix(long Count, Mix Kind) {
  static int (*const Steps[])(Span) = {
      loop,    scalars, reduction, dataRegion,     referenceCounts,
      mappers, global,  routines,  dependentTasks, independentTasks};
  long Done = 0;
  while (Done < Count) {
    const Span S = nextSpan(Kind.LargeOneIn);
    if (Kind.HasPassingThreads && randomBelow(100) == 0)
      Done += passingThreads(S);
    else
      Done += Steps[randomBelow(sizeof Steps / sizeof *Steps)](S);
  }
  return Done;
}
