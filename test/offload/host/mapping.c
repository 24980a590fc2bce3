// Map types, reference counts and modifiers.
// BUILD: %cc -fopenmp-version=52 %s -o %t
// RUN: %t
#include "check.h"

enum { N = 100 };

static void count(int *Array, int From) {
  for (int I = 0; I < N; ++I)
    Array[I] = From + I;
}

/// Reads the device's copy of an element that is present.
static int onDevice(int *Element) {
  int Value = -1;
#pragma omp target map(from : Value) map(present, alloc : Element[0 : 1])
  Value = *Element;
  return Value;
}

CASE(MapTypes) {
  int To[N], From[N], Both[N], Scratch[N];
  count(To, 0), count(From, 100), count(Both, 200), count(Scratch, 300);
#pragma omp target map(to : To) map(from : From) map(tofrom : Both) map(alloc : Scratch)
  for (int I = 0; I < N; ++I)
    Scratch[I] = To[I] + Both[I], From[I] = Scratch[I], To[I] = -1, Both[I] *= 2;
  CHECK_EACH(N, To[I], I);
  CHECK_EACH(N, From[I], 200 + 2 * I);
  CHECK_EACH(N, Both[I], 400 + 2 * I);
  CHECK_EACH(N, Scratch[I], 300 + I);
  CHECK(!isPresent(To) && !isPresent(From) && !isPresent(Both) && !isPresent(Scratch));
}

CASE(ImplicitRules) {
  int Scalar = 1, Array[2] = {1, 2}, Copied = 1;
  struct {
    char Byte;
    double Double;
  } Record = {1, 2};
  float Float = 0.5f;
  char Byte = -3;
#pragma omp target
  Array[1] += Scalar++, Record.Double += Float + Byte;
#pragma omp target defaultmap(tofrom : scalar)
  ++Copied;
  CHECK_EQ(Scalar, 1);
  CHECK_EQ(Array[1], 3);
  CHECK_EQ(Record.Double, -0.5);
  CHECK_EQ(Copied, 2);
}

CASE(OnlyFirstEntryAndLastExitCopy) {
  int A[N];
  count(A, 0);
#pragma omp target enter data map(to : A)
  A[0] = 50;
#pragma omp target enter data map(to : A)
  CHECK_EQ(onDevice(A), 0);
#pragma omp target map(tofrom : A)
  A[1] = 77;
#pragma omp target exit data map(from : A)
  CHECK_EQ(A[1], 1);
  CHECK(isPresent(A));
#pragma omp target exit data map(from : A)
  CHECK_EQ(A[0], 0);
  CHECK_EQ(A[1], 77);
  CHECK(!isPresent(A));
}

CASE(Always) {
  int A[N];
  count(A, 0);
#pragma omp target data map(to : A)
  {
    count(A, 1000);
#pragma omp target map(always, tofrom : A[10 : 5])
    A[12] += 1;
    CHECK_EACH(N, A[I], 1000 + I + (I == 12));
    CHECK_EQ(onDevice(&A[9]), 9);
    CHECK_EQ(onDevice(&A[14]), 1014);
    CHECK_EQ(onDevice(&A[15]), 15);
  }
}

CASE(ReleaseAndDelete) {
  int A[N] = {0};
  for (int I = 0; I < 3; ++I) {
#pragma omp target enter data map(to : A)
  }
#pragma omp target
  A[0] = 1;
#pragma omp target exit data map(release : A)
  CHECK(isPresent(A));
#pragma omp target exit data map(delete : A[5 : 1])
  CHECK(!isPresent(A));
#pragma omp target exit data map(from : A)
#pragma omp target update from(A)
  CHECK_EQ(A[0], 0);
}

CASE(HoldSurvivesDelete) {
  int A[N] = {0};
#pragma omp target data map(ompx_hold, tofrom : A)
  {
#pragma omp target enter data map(alloc : A)
#pragma omp target exit data map(delete : A)
#pragma omp target exit data map(from : A)
    CHECK(isPresent(A));
#pragma omp target
    A[3] = 3;
  }
  CHECK_EQ(A[3], 3);
  CHECK(!isPresent(A));
}

CASE(ItemNamedTwiceInOneConstruct) {
  int A[N], *P = A, *Q = A;
  count(A, 0);
#pragma omp target map(to : P[0 : N]) map(from : Q[0 : N])
  for (int I = 0; I < N; ++I)
    Q[I] = P[I] + 1;
  CHECK_EACH(N, A[I], I + 1);
#pragma omp target map(from : P[0 : N]) map(to : Q[0 : N])
  for (int I = 0; I < N; ++I)
    P[I] = Q[I] + 1;
  CHECK_EACH(N, A[I], I + 2);
  CHECK(!isPresent(A));
}

CASE(SectionsKeepTheirIndices) {
  int A[N], *P = A, Grid[6][8] = {{0}};
  count(A, 0);
#pragma omp target map(P[40 : 10], Grid[2 : 2][ : ])
  P[40] = -P[49], Grid[3][7] = 5;
  CHECK_EACH(N, A[I], I == 40 ? -49 : I);
  CHECK_EQ(Grid[3][7], 5);
}

CASE(AdjacentSectionsAreSeparate) {
  int A[N], *Low = A, *High = A + 50;
  count(A, 0);
#pragma omp target enter data map(to : Low[0 : 50])
  CHECK(isPresent(&A[49]) && !isPresent(&A[50]));
#pragma omp target enter data map(to : High[0 : 50])
#pragma omp target
  High[0] = Low[49];
#pragma omp target exit data map(from : High[0 : 50])
  CHECK_EQ(A[50], 49);
  CHECK(isPresent(&A[49]) && !isPresent(&A[50]));
#pragma omp target exit data map(release : Low[0 : 50])
}

CASE(ImplicitMapOfPartlyPresentArray) {
  int A[N];
  count(A, 0);
#pragma omp target data map(A[20 : 10])
#pragma omp target
  A[25] = -1;
  CHECK_EACH(N, A[I], I == 25 ? -1 : I);
  CHECK(!isPresent(&A[25]));
}

CASE(PointersAreTranslated) {
  int A[N], *Middle = A + 30, *Null = NULL, NullStaysNull = 0;
  count(A, 0);
#pragma omp target data map(A)
#pragma omp target map(NullStaysNull, Null[0 : 0])
  Middle[-30] = Middle[1], NullStaysNull = Null == NULL;
  CHECK_EQ(A[0], 31);
  CHECK(NullStaysNull);
}

CASE(EmptySectionMapsNothing) {
  int A[N], *P = A;
  const int Length = atRunTime(0);
#pragma omp target data map(P[0 : Length])
  CHECK(!isPresent(A));
}

CASE(Update) {
  int A[N];
  count(A, 0);
#pragma omp target data map(to : A)
  {
    count(A, 1000);
#pragma omp target update to(present : A[10 : 10])
#pragma omp target update to(A) if (0)
    count(A, 2000);
#pragma omp target update from(A[5 : 10])
  }
  CHECK_EACH(N, A[I], I + (I < 5 || I >= 15 ? 2000 : I < 10 ? 0 : 1000));
}

CASE(StridedUpdate) {
  int Grid[10][10] = {{0}}, *Flat = Grid[0];
#pragma omp target data map(Grid)
  {
    count(Flat, 1);
#pragma omp target update to(Grid[0 : 3 : 2][2 : 3 : 3])
#pragma omp target update to(Grid[7 : 2][1 : 2])
  }
  const int Sent[] = {2, 5, 8, 22, 25, 28, 42, 45, 48, 71, 72, 81, 82};
  int Expected[N] = {0};
  for (int I = 0; I < COUNT(Sent); ++I)
    Expected[Sent[I]] = Sent[I] + 1;
  CHECK_EACH(N, Flat[I], Expected[I]);
}

CASE(Firstprivate) {
  static int Large[50000];
  int Small[3] = {1, 2, 3}, Present[2] = {4, 5}, Sum = 0;
  Large[49999] = 10;
#pragma omp target data map(to : Present)
  {
    Present[1] = 100;
#pragma omp target firstprivate(Small, Large, Present) map(Sum)
    Sum = Small[2]++ + Large[49999]++ + Present[1]++;
    CHECK_EQ(onDevice(&Present[1]), 5);
  }
  CHECK_EQ(Sum, 113);
  CHECK_EQ(Small[2] + Large[49999] + Present[1], 113);
}

CASE(ItemsKeepTheirAlignment) {
  _Alignas(64) char Wide[64] = {0};
  _Alignas(16) char Odd[19] = {0};
  char Byte = 0;
  double Double = 0;
  long Addresses[3];
#pragma omp target map(Byte, Double, Odd[3 : 16], Wide) map(from : Addresses)
  Addresses[0] = (long)&Double + Byte, Addresses[1] = (long)Wide, Addresses[2] = (long)&Odd[8];
  CHECK_EQ(Addresses[0] % 8, 0);
  CHECK_EQ(Addresses[1] % 64, 0);
  CHECK_EQ(Addresses[2] % 8, 0);
}

CASE(UseDevicePointerAndAddress) {
  int A[N], *P = A + 10, Scalar = 3;
  count(A, 0);
#pragma omp target data map(A, Scalar)
  {
#pragma omp target data use_device_ptr(P)
    {
      CHECK(P == omp_get_mapped_ptr(A + 10, omp_get_default_device()) && P != A + 10);
#pragma omp target is_device_ptr(P)
      P[1] = -1;
    }
#pragma omp target data use_device_addr(Scalar, A)
    {
      int *Address = &Scalar;
#pragma omp target is_device_ptr(Address) has_device_addr(A)
      A[2] = ++*Address;
    }
  }
  CHECK_EACH(N, A[I], I == 11 ? -1 : I == 2 ? 4 : I);
  CHECK_EQ(Scalar, 4);
}

CASE(MapAndUseDevicePointerTogether) {
  int A[N] = {0}, *P = A;
#pragma omp target data map(P[0 : N]) use_device_ptr(P)
#pragma omp target is_device_ptr(P)
  P[7] = 7;
  CHECK_EQ(A[7], 7);
}

CASE(FalseIfClauseUsesTheHost) {
  int OnHost = 0;
  const int Offload = atRunTime(0);
#pragma omp target data map(OnHost) if (Offload)
  {
    CHECK(!isPresent(&OnHost));
#pragma omp target map(OnHost) if (Offload)
    OnHost = omp_is_initial_device();
  }
  CHECK(OnHost);
}

CASE(HostAsDeviceNumber) {
  int OnHost = 0;
#pragma omp target data map(OnHost) device(omp_get_num_devices())
#pragma omp target map(OnHost) device(omp_get_num_devices())
  OnHost = omp_is_initial_device();
  CHECK(OnHost);
}

CASE(ManyLiveMappings) {
  enum { Many = 5000 };
  static int Items[2 * Many];
  for (int I = 0; I < Many; ++I) {
    const int Place = I * 7919 % Many * 2;
#pragma omp target enter data map(alloc : Items[Place : 1])
  }
  CHECK_EACH(2 * Many, isPresent(&Items[I]), I % 2 == 0);
  for (int I = 0; I < Many; ++I) {
#pragma omp target exit data map(release : Items[2 * I : 1])
  }
  CHECK_EACH(2 * Many, isPresent(&Items[I]), 0);
}
