// Unified shared memory. A GPU that cannot address pageable memory must say so instead.
// RUN: if %t SharedWithoutMapping 2>out; then %t; else FileCheck %s --check-prefix=REFUSED <out; \
// RUN:   test %cpu-devices = 0; fi
// REFUSED: ferry: {{.*}}cannot address pageable host memory
#pragma omp requires unified_shared_memory

#include "check.h"

enum { N = 100 };

struct Node {
  int Value;
  int *Items;
  struct Node *Next;
};

int Counter = 3, Table[N], *Cursor;
static int Hidden = 5;
#pragma omp declare target to(Counter, Cursor, Hidden)
#pragma omp declare target link(Table)

CASE(SharedWithoutMapping) {
  struct Node Last = {2}, *First = malloc(sizeof *First);
  *First = (struct Node){1, NULL, &Last};
#pragma omp target
  for (struct Node *At = First; At; At = At->Next)
    At->Value *= 10;
  CHECK_EQ(First->Value + Last.Value, 30);
  CHECK(omp_target_is_accessible(First, sizeof *First, 0));
  CHECK(omp_get_mapped_ptr(First, 0) == First);
  free(First);
}

CASE(MapClausesMakeNoCopy) {
  int Data[N] = {0}, Private[2] = {0}, *Seen = NULL;
#pragma omp target data map(to : Data)
  {
    Data[1] = 4;
#pragma omp target map(present, to : Data) map(from : Seen) firstprivate(Private)
    Seen = Data, Private[0] = 1, Data[2] = Data[1] + Private[0];
    CHECK_EQ(Data[2], 5);
#pragma omp target update from(present : Data)
  }
  CHECK(Seen == Data);
  CHECK_EQ(Private[0], 0);
}

static void touchGlobals(void) { Counter += Hidden++, Table[7] = *Cursor; }

CASE(DeclaredVariablesAreTheHosts) {
  int Value = 9;
  Counter = 10, Cursor = &Value;
#pragma omp target
  touchGlobals();
  CHECK_EQ(Counter, 15);
  CHECK_EQ(Hidden, 6);
  CHECK_EQ(Table[7], 9);
#pragma omp target enter data map(to : Table, Cursor[0 : 1])
#pragma omp target update to(Counter)
#pragma omp target exit data map(delete : Table, Cursor[0 : 1])
#pragma omp target map(close, tofrom : Counter)
  touchGlobals();
  CHECK_EQ(Counter, 21);
}

CASE(CloseMakesACopy) {
  int Data[N] = {1}, *Section = Data, *Seen = NULL;
#pragma omp target map(close, tofrom : Section[0 : N]) map(from : Seen)
  Seen = Section, ++Section[0];
  CHECK(Seen && Seen != Data);
  CHECK_EQ(Data[0], 2);
#pragma omp target enter data map(close, to : Data)
#pragma omp target
  ++Data[0];
  CHECK_EQ(Data[0], 2);
#pragma omp target exit data map(from : Data)
  CHECK_EQ(Data[0], 3);
  CHECK(omp_get_mapped_ptr(Data, 0) == Data);
}

CASE(CloseLosesNoWriteThroughAStruct) {
  int Items[N] = {0};
  struct Node Holder = {0, Items};
#pragma omp target map(Holder) map(close, tofrom : Holder.Items[0 : N])
  ++Holder.Items[0];
#pragma omp target map(Holder.Next) map(close, tofrom : Holder.Value)
  ++Holder.Value;
#pragma omp target data map(close, tofrom : Holder.Items[0 : N])
#pragma omp target
  ++Holder.Items[0];
#pragma omp target map(close, tofrom : Holder)
  ++Holder.Value, ++Holder.Items[0];
  CHECK_EQ(Items[0], 3);
  CHECK_EQ(Holder.Value, 2);
  CHECK(Holder.Items == Items);
}

CASE(DeferredRegionsShareToo) {
  int Total = 0;
  for (int Round = 0; Round < N; ++Round) {
#pragma omp target nowait depend(inout : Total) map(Total)
    Total += Round;
  }
#pragma omp taskwait
  CHECK_EQ(Total, N * (N - 1) / 2);
}
