// Each finding of FERRY_CHECK, beside a twin that is mended and gets no message.
// BUILD: %cc -fopenmp-version=52 %s -o %t
// NOTHING-NOT: ferry:
#include "check.h"

enum { N = 100 };

/// Defines the cases Name and NameMended from one body.
#define TWINS(Name)                                                                                \
  static void run##Name(int IsMended);                                                             \
  CASE(Name) { run##Name(0); }                                                                     \
  CASE(Name##Mended) { run##Name(1); }                                                             \
  static void run##Name(int IsMended)

static double *ones(int Count) {
  double *Array = malloc(Count * sizeof *Array);
  for (int I = 0; I < Count; ++I)
    Array[I] = 1;
  return Array;
}

// A GPU may fault here, or reach the host's memory.
// RUN: { %t Pointer 2>&1 || true; } | FileCheck %s --check-prefix=POINTER
// RUN: %t PointerMended 2>&1 | FileCheck %s %only=NOTHING
TWINS(Pointer) {
  double *Data = ones(N), Sum = 0;
#pragma omp target data map(to : Data[0 : N]) if (IsMended)
  // POINTER: ferry: warning: {{.*}}findings.c:[[#@LINE+1]]: the pointer 'Data' (0x{{.*}} unmapped;
#pragma omp target map(Sum)
  Sum = Data[0];
  CHECK_EQ(Sum, 1);
}

// RUN: %t EndPointer 2>&1 | FileCheck %s %only=END
// RUN: %t EndPointerMended 2>&1 | FileCheck %s %only=NOTHING
TWINS(EndPointer) {
  double *Begin = ones(N), *End = IsMended ? NULL : Begin + N;
  long Length = 0;
  for (int Round = 0; Round < 3; ++Round)
  // END: ferry: warning: {{.*}}.c:[[#@LINE+1]]: {{.*}}'End'{{.*}} just past 'Begin[0:N]' (800 bytes
#pragma omp target map(to : Begin[0 : N]) map(Length)
    Length = (End ? End : Begin + N) - Begin;
  CHECK_EQ(Length == N, IsMended);
}

struct Vector {
  long Length;
  double *Values;
};

// RUN: { %t Member 2>&1 || true; } | FileCheck %s --check-prefix=MEMBER
// RUN: %t MemberMended 2>&1 | FileCheck %s %only=NOTHING
TWINS(Member) {
  struct Vector Row = {N, ones(N)};
  double Sum = 0;
#pragma omp target data map(to : Row)
#pragma omp target data map(to : Row.Values[0 : N]) if (IsMended)
  // MEMBER: ferry: warning: {{.*}}.c:[[#@LINE+1]]: a host address {{.*}} at byte 8 of 'Row' (16 bytes
#pragma omp target map(Sum)
  Sum = Row.Values[0];
  CHECK_EQ(Sum, 1);
}

// RUN: %t AbsentMember 2>&1 | FileCheck %s %only=ABSENT
// RUN: %t AbsentMemberMended 2>&1 | FileCheck %s %only=NOTHING
TWINS(AbsentMember) {
  double *Values = ones(N), Sum = 0;
  struct Vector Row = {N, Values};
#pragma omp target data map(to : Row, Row.Values[0 : N]) if (IsMended)
#pragma omp target data map(to : Row.Length, Values[0 : N])
  // ABSENT: ferry: warning: {{.*}}.c:[[#@LINE+1]]: {{.*}} part of 'Row' {{.*}} byte 8 to 'Values[0:N]'
#pragma omp target map(Sum)
  Sum = IsMended ? Row.Values[0] * Row.Length : Row.Length;
  CHECK_EQ(Sum, N);
}

// RUN: %t AbsentMemberOfTheHost 2>&1 | FileCheck %s %only=NOTHING
CASE(AbsentMemberOfTheHost) {
  struct Vector Row = {N, ones(N)};
  long Length = 0;
#pragma omp target data map(to : Row.Length)
#pragma omp target map(Length)
  Length = Row.Length;
  CHECK_EQ(Length, N);
}

// The one margin is copied to the other, which a pattern that all margins share would hide.
// RUN: %stops %t PastTheEnd | FileCheck %s %only=PAST
// RUN: %t PastTheEndMended 2>&1 | FileCheck %s %only=NOTHING
TWINS(PastTheEnd) {
  double *In = ones(N), *Out = ones(N);
  // PAST: ferry: error: {{.*}}.c:[[#@LINE+2]]: {{.*}} it wrote past the end of 'Out[0:N]' (800 bytes
  // PAST-SAME: mapped at {{.*}}findings.c:[[#@LINE+1]], to bytes 80{{.}} to 80
#pragma omp target teams distribute parallel for map(to : In[0 : N]) map(from : Out[0 : N])
  for (int I = 0; I < N + !IsMended; ++I)
    Out[I] = In[I];
  CHECK_EACH(N, Out[I], 1);
}

// RUN: %stops %t BeforeTheStart | FileCheck %s %only=BEFORE
// RUN: %t BeforeTheStartMended 2>&1 | FileCheck %s %only=NOTHING
TWINS(BeforeTheStart) {
  double *Data = ones(N);
  const int First = IsMended ? 90 : 0;
#pragma omp target data map(Data[90 : 10])
  {
    // BEFORE: ferry: error: {{.*}}.c:[[#@LINE+2]]: {{.*}} before the start of 'Data[90:10]' (80 bytes
    // BEFORE-SAME: mapped at {{.*}}findings.c:[[#@LINE-3]], to bytes -720 to -713;
#pragma omp target nowait
    Data[First] = 2;
#pragma omp taskwait
  }
  CHECK_EQ(Data[90], 2);
}

// The region does not name the array, and adds to what lies beyond it.
// RUN: %stops %t ThroughAMember | FileCheck %s %only=THROUGH
// RUN: %t ThroughAMemberMended 2>&1 | FileCheck %s %only=NOTHING
TWINS(ThroughAMember) {
  struct Vector Row = {N, ones(N)};
#pragma omp target data map(Row, Row.Values[0 : N])
  // THROUGH: ferry: error: {{.*}}.c:[[#@LINE+1]]: {{.*}} it wrote past the end of 'Row.Values[0:N]'
#pragma omp target
  Row.Values[Row.Length - IsMended] += 1;
  CHECK_EQ(Row.Values[N - 1], 2);
}

// RUN: %stops %t ByACopy | FileCheck %s %only=COPY
// RUN: %t ByACopyMended 2>&1 | FileCheck %s %only=NOTHING
TWINS(ByACopy) {
  double *Data = ones(N + 1);
  const int Device = omp_get_default_device();
  // COPY: ferry: error: {{.*}} an earlier region or copy wrote past the end of 'Data[0:N]'
#pragma omp target data map(Data[0 : N])
  omp_target_memcpy(omp_get_mapped_ptr(Data, Device), Data, (N + !IsMended) * sizeof *Data, 0, 0,
                    Device, omp_get_initial_device());
}

static void fill(double *Out, int Count) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < Count; ++I)
    Out[I] = 2;
}

// RUN: %t Unwritten 2>&1 | FileCheck %s %only=UNWRITTEN
// RUN: %t UnwrittenMended 2>&1 | FileCheck %s %only=NOTHING
TWINS(Unwritten) {
  double *Out = ones(N);
#pragma omp target enter data map(alloc : Out[0 : N])
  fill(Out, IsMended ? N : 0);
  // UNWRITTEN: ferry: warning: {{.*}}.c:[[#@LINE+1]]: 'Out[0:N]' {{.*}} nothing there has written it;
#pragma omp target exit data map(from : Out[0 : N])
  CHECK_EQ(Out[0] == 2, IsMended);
}

// RUN: %t PartlyWritten 2>&1 | FileCheck %s %only=PARTLY
// RUN: %t PartlyWrittenMended 2>&1 | FileCheck %s %only=NOTHING
TWINS(PartlyWritten) {
  double *Out = ones(N);
#pragma omp target data map(alloc : Out[0 : N])
  for (int Round = 0; Round < 3; ++Round) {
    fill(Out, IsMended ? N : 60);
#pragma omp target update from(Out[0 : 50])
    // PARTLY: ferry: warning: {{.*}}.c:[[#@LINE+1]]: 'Out[50:50]' {{.*}} all of bytes 80 to 399;
#pragma omp target update from(Out[50 : 50])
  }
  CHECK_EACH(60, Out[I], 2);
}

// RUN: %t LastUnwritten 2>&1 | FileCheck %s %only=LAST
// RUN: %t LastUnwrittenMended 2>&1 | FileCheck %s %only=NOTHING
TWINS(LastUnwritten) {
  float Out[N];
  // LAST: ferry: warning: {{.*}}.c:[[#@LINE+1]]: 'Out[0:N]' {{.*}} all of bytes 396 to 399;
#pragma omp target teams distribute parallel for map(from : Out[0 : N])
  for (int I = 0; I < N - !IsMended; ++I)
    Out[I] = 2;
  CHECK_EQ(Out[N - 1] == 2, IsMended);
}

// RUN: %t Stale 2>&1 | FileCheck %s %only=STALE
// RUN: %t StaleMended 2>&1 | FileCheck %s %only=NOTHING
TWINS(Stale) {
  double *Data = ones(N), Seen = 0;
#pragma omp target data map(to : Data[0 : N])
  for (int Round = 2; Round < 5; ++Round) {
    Data[10] = Data[20] = Round / 7.0;
#pragma omp target update to(Data[10 : 1])
#pragma omp target update to(Data[20 : 1]) if (IsMended)
    // STALE: ferry: warning: {{.*}}.c:[[#@LINE+2]]: the host has changed 'Data[0:N]' (800 bytes
    // STALE-SAME: mapped at {{.*}}findings.c:[[#@LINE-6]], in bytes 160 to 16{{.}},
#pragma omp target map(from : Seen)
    Seen = Data[20];
  }
  CHECK_EQ(Seen, IsMended ? 4 / 7.0 : 1);
}

#pragma omp declare target
int Scale = 2, *ScaleAddress = &Scale;
#pragma omp end declare target

// The change precedes the start of the device.
// RUN: %t StaleGlobal 2>&1 | FileCheck %s %only=GLOBAL
// RUN: %t StaleGlobalMended 2>&1 | FileCheck %s %only=NOTHING
TWINS(StaleGlobal) {
  int Seen = 0;
  Scale = 3;
#pragma omp target update to(Scale) if (IsMended)
  // GLOBAL: ferry: warning: {{.*}}.c:[[#@LINE+1]]: the host has changed 'Scale' (4 bytes
#pragma omp target map(from : Seen)
  Seen = Scale;
  CHECK_EQ(Seen, IsMended ? 3 : 2);
}

// RUN: %t Leftovers 2>&1 | FileCheck %s %only=LEFT
// RUN: %t LeftoversMended 2>&1 | FileCheck %s %only=NOTHING
// RUN: FERRY_CHECK=0 %t Leftovers 2>&1 | FileCheck %s %only=NOTHING
static double *Rows[3];
static void unmapRows(void) {
  for (int I = 0; I < COUNT(Rows); ++I) {
#pragma omp target exit data map(delete : Rows[I][0 : N])
  }
}
TWINS(Leftovers) {
  if (IsMended)
    atexit(unmapRows);
  for (int I = 0; I < COUNT(Rows); ++I) {
    double *Row = Rows[I] = ones(N);
    // LEFT: ferry: warning: {{.*}}.c:[[#@LINE+1]]: 'Row[0:N]' (2.3 KiB in 3 mappings) is still mapped
#pragma omp target enter data map(to : Row[0 : N])
  }
}

// RUN: %t ExtraEntry 2>&1 | FileCheck %s %only=EXTRA
// RUN: %t ExtraEntryMended 2>&1 | FileCheck %s %only=NOTHING
static void doubleAll(double *Data, int IsMended) {
  // EXTRA: ferry: warning: {{.*}}.c:[[#@LINE+1]]: 'Data[0:N]' {{.*}} as this entry has no exit,
#pragma omp target enter data map(to : Data[0 : N])
#pragma omp target
  Data[0] *= 2;
#pragma omp target exit data map(release : Data[0 : N]) if (IsMended)
}
TWINS(ExtraEntry) {
  double *Data = ones(N);
  // EXTRA-SAME: and so it was not copied back at {{.*}}.c:[[#@LINE+1]];
#pragma omp target data map(tofrom : Data[0 : N])
  doubleAll(Data, IsMended);
  CHECK_EQ(Data[0], IsMended ? 2 : 1);
}

// RUN: %t RegionAfterEntry 2>&1 | FileCheck %s %only=REGION
// RUN: %t RegionAfterEntryMended 2>&1 | FileCheck %s %only=NOTHING
TWINS(RegionAfterEntry) {
  double *Data = ones(N);
#pragma omp target enter data map(to : Data[0 : N]) if (!IsMended)
  // REGION: ferry: warning: {{.*}} and so it was not copied back at {{.*}}.c:[[#@LINE+1]];
#pragma omp target map(Data[0 : N])
  Data[0] = 2;
  CHECK_EQ(Data[0], IsMended ? 2 : 1);
}

// Nothing says which entry the exit is for, until one of them has run more often.
// RUN: %t EitherEntry 2>&1 | FileCheck %s %only=EITHER
// RUN: %t RepeatedEntry 2>&1 | FileCheck %s %only=REPEATED
static void enterOften(int Times) {
  double *Data = ones(N);
#pragma omp target enter data map(to : Data[0 : N])
  for (int I = 0; I < Times; ++I) {
    // EITHER: ferry: warning: {{.*}}.c:[[#@LINE+2]]: {{.*}} as this entry or that at {{.*}}.c:[[#@LINE-2]] has no
    // REPEATED: ferry: warning: {{.*}}.c:[[#@LINE+1]]: {{.*}} as this entry has no exit, {{.*}} back at {{.*}}.c:[[#@LINE+3]];
#pragma omp target enter data map(to : Data[0 : N])
  }
#pragma omp target exit data map(from : Data[0 : N])
  CHECK(isPresent(Data));
}
CASE(EitherEntry) { enterOften(1); }
CASE(RepeatedEntry) { enterOften(3); }
