// OpenACC's data clauses and directives.
// REQUIRES: clang22
// BUILD: %cc -acc %s -o %t
// RUN: %t
#include "check.h"
#include <openacc.h>

enum { N = 40 };

static void fill(int *Values, int Count, int Factor) {
  for (int I = 0; I < Count; ++I)
    Values[I] = I * Factor;
}

static int holds(const void *Host) { return acc_is_present((void *)Host, 1); }

CASE(EachClauseMovesItsOwnWay) {
  int In[N], Out[N], Both[N], Scratch[N], OnDevice = 0;
  fill(In, N, 1), fill(Out, N, -1), fill(Both, N, 2), fill(Scratch, N, 3);
#pragma acc parallel loop copyin(In) copyout(Out[1 : N - 2]) copy(Both) create(Scratch)            \
    reduction(| : OnDevice)
  for (int I = 1; I < N - 1; ++I) {
    Scratch[I] = In[I] + 1;
    Out[I] = Scratch[I];
    Both[I] += In[I]--;
    OnDevice |= acc_on_device(acc_device_not_host);
  }
  CHECK(OnDevice && !holds(In));
  CHECK_EACH(N, In[I], I);
  CHECK_EACH(N, Scratch[I], 3 * I);
  CHECK_EACH(N, Out[I], I == 0 || I == N - 1 ? -I : I + 1);
  CHECK_EACH(N, Both[I], I == 0 || I == N - 1 ? 2 * I : 3 * I);
}

CASE(TheTwoCountsAreApart) {
  int A[N];
  fill(A, N, 1);
#pragma acc data copyin(A)
  {
#pragma acc enter data create(A)
#pragma acc enter data create(A[2 : 3])
#pragma acc serial
    A[1] = 50;
#pragma acc exit data copyout(A) finalize
#pragma acc exit data delete(A)
    CHECK(holds(A) && A[1] == 1);
#pragma acc enter data copyin(A)
  }
  CHECK(holds(A));
#pragma acc exit data copyout(A)
  CHECK(!holds(A) && A[1] == 50);
}

CASE(ZeroClearsOnlyWhatIsNew) {
  int A[N], B[N];
  fill(A, N, 1), fill(B, N, 1);
#pragma acc data copyin(A)
  {
  }
#pragma acc data copy(B)
#pragma acc parallel loop copyout(zero : A, B)
  for (int I = 0; I < N; ++I)
    A[I] += 5, B[I] += 5;
  CHECK_EACH(N, A[I], 5);
  CHECK_EACH(N, B[I], I + 5);
}

CASE(NoCreateHoldsOnlyWhatIsPresent) {
  int Here[N] = {0}, Missing[N], *P = Missing;
#pragma acc enter data copyin(Here)
#pragma acc data no_create(Here, P[0 : N])
  {
#pragma acc exit data delete(Here)
    CHECK(holds(Here) && !holds(Missing));
  }
  CHECK(!holds(Here));
}

CASE(UpdatesMoveExactlyTheirElements) {
  int Grid[4][5] = {{0}}, Missing[2] = {0};
#pragma acc data copyin(Grid)
  {
#pragma acc parallel loop collapse(2)
    for (int Row = 0; Row < 4; ++Row)
      for (int Column = 0; Column < 5; ++Column)
        Grid[Row][Column] = 1;
#pragma acc update self(Grid[1 : 2][2 : 2]) host(Missing) if_present
#pragma acc update self(Grid) if (atRunTime(0))
    CHECK_EACH(20, Grid[I / 5][I % 5], I / 5 % 3 != 0 && I % 5 / 2 == 1);
    Grid[3][4] = 7;
#pragma acc update device(Grid[3][4])
#pragma acc update self(Grid)
  }
  CHECK_EACH(20, Grid[I / 5][I % 5], I == 19 ? 7 : 1);
}

CASE(RowsBehindAPointerTable) {
  int *Rows[4], **Table = Rows;
  for (int Row = 0; Row < 4; ++Row)
    fill(Rows[Row] = malloc(N * sizeof(int)), N, Row);
  int *const Second = Rows[1];
#pragma acc enter data copyin(Table[1 : 3][2 : N - 2])
#pragma acc parallel loop collapse(2) present(Table[1 : 3][2 : N - 2])
  for (int Row = 1; Row < 4; ++Row)
    for (int I = 2; I < N; ++I)
      Table[Row][I] += 100;
  CHECK_EQ(Rows[2][5], 10);
#pragma acc update self(Table[2 : 1][5 : 1])
  CHECK(Rows[2][5] == 110 && Rows[2][6] == 12);
#pragma acc exit data copyout(Table[1 : 3][2 : N - 2])
  CHECK(Rows[1] == Second && !holds(&Rows[1]) && !holds(&Second[2]));
  CHECK_EACH(4 * N, Rows[I / N][I % N], I % N * (I / N) + (I >= N && I % N >= 2 ? 100 : 0));
  for (int Row = 0; Row < 4; ++Row)
    free(Rows[Row]);
}

struct Vector {
  int Count;
  char Unused[32];
  int *Data;
  int Factor;
};

CASE(AMemberSectionIsFollowedWithOrWithoutItsStruct) {
  int A[N];
  struct Vector V = {N, "", A, 2}, *P = &V;
  fill(A, N, 1);
#pragma acc parallel loop copy(V.Data[0 : N])
  for (int I = 0; I < V.Count; ++I)
    V.Data[I] *= V.Factor;
#pragma acc data copy(P->Data[0 : N]) copyin(P -> Count, P->Factor)
#pragma acc parallel loop
  for (int I = 0; I < N; ++I)
    P->Data[I] *= P->Factor + P->Count - N;
#pragma acc parallel loop copy(V.Data[0 : N], V)
  for (int I = 0; I < N; ++I)
    V.Data[I] *= V.Factor;
  CHECK(V.Data == A && !holds(&V));
  CHECK_EACH(N, A[I], 8 * I);
}

static int *pointerOnDevice(struct Vector *V) {
  int *Found = NULL;
  acc_memcpy_from_device(&Found, acc_deviceptr(&V->Data), sizeof Found);
  return Found;
}

CASE(AttachmentsAreCounted) {
  int A[N] = {0};
  struct Vector V = {N, "", A};
#pragma acc enter data copyin(V, A)
  CHECK(pointerOnDevice(&V) == A);
#pragma acc enter data attach(V.Data)
#pragma acc data copy(V.Data[0 : N])
  {
  }
  CHECK(pointerOnDevice(&V) == acc_deviceptr(A));
#pragma acc exit data detach(V.Data)
  CHECK(pointerOnDevice(&V) == A);
  acc_attach(&V.Data), acc_attach(&V.Data);
#pragma acc exit data detach(V.Data) finalize
  CHECK(pointerOnDevice(&V) == A);
#pragma acc exit data delete(V, A)
}

CASE(DevicePointersGoInAndOut) {
  int A[N], *P = A, *Seen = NULL, *Own = acc_malloc(sizeof A);
  fill(A, N, 1);
#pragma acc data copy(P[0 : N]) deviceptr(Own)
  {
#pragma acc host_data use_device(P)
    Seen = P;
    CHECK(Seen == acc_deviceptr(A));
#pragma acc host_data use_device(A) if (atRunTime(0))
    Seen = A;
    CHECK(Seen == A);
#pragma acc host_data use_device(A)
    acc_memcpy_device(Own, A, sizeof A);
#pragma acc parallel loop
    for (int I = 0; I < N; ++I)
      P[I] += Own[I];
  }
#pragma acc host_data use_device(P) if_present
  Seen = P;
  CHECK(Seen == A);
  CHECK_EACH(N, A[I], 2 * I);
  acc_free(Own);
}

CASE(APointerWithoutASectionStandsForItsTarget) {
  int A[N] = {0}, *P = A, *Null = NULL;
#pragma acc enter data copyin(P[4 : 8])
#pragma acc data present(P)
#pragma acc parallel loop present(P, Null[0 : N]) copyin(A[20 : 0])
  for (int I = 4; I < 12; ++I)
    P[I] = I + (Null != NULL);
#pragma acc exit data copyout(P)
  CHECK(!holds(A + 4));
  CHECK_EACH(N, A[I], I >= 4 && I < 12 ? I : 0);
}

CASE(ImplicitData) {
  int A[N] = {0}, Part[N] = {0}, Scalar = 3, Named = 4, *Heap = calloc(N, sizeof(int));
#pragma acc data copyin(Part[0 : 4]) copy(Named)
  {
    Named = 0;
#pragma acc serial
    A[0] = Scalar++, Part[1] = Named++;
  }
  CHECK(A[0] == 3 && Scalar == 3 && Named == 5 && Part[1] == 0);
#pragma acc parallel loop
  for (int I = 2; I < N - 4; I += 3)
    Heap[I + 1] = Heap[I] + Scalar;
  CHECK_EACH(N, Heap[I], I % 3 == 0 && I >= 3 && I < N - 3 ? 3 : 0);
  free(Heap);
}

CASE(AFalseConditionKeepsAllOnTheHost) {
  int A[N] = {0};
#pragma acc data copyin(A)
  {
#pragma acc parallel loop if (atRunTime(0))
    for (int I = 0; I < N; ++I)
      A[I] += acc_on_device(acc_device_host);
#pragma acc kernels self
    A[0] += 2;
#pragma acc serial self(atRunTime(0))
    A[1] = 9;
  }
#pragma acc enter data copyin(A) if (atRunTime(0))
  CHECK(!holds(A));
  CHECK_EACH(N, A[I], I ? 1 : 3);
}

static int addToKept(int Amount, int *Result) {
  static int Kept[1] = {10};
#pragma acc declare copyin(Kept) copyout(Result[0 : 1])
#pragma acc serial default(present)
  Result[0] = Kept[0] += Amount;
  return Result[0];
}

CASE(DeclareLastsToTheEndOfItsScope) {
  int Result = 0;
  CHECK_EQ(addToKept(1, &Result), 0);
  CHECK_EQ(addToKept(2, &Result), 11);
  CHECK(Result == 13 && !holds(&Result));
}

#define DOUBLE_ALL(Array)                                                                          \
  PRAGMA(acc parallel loop present(Array [0:N])) for (int I = 0; I < N; ++I) Array[I] *= 2

CASE(MacrosAndOpenMPShareTheTable) {
  int A[N];
  fill(A, N, 1);
#pragma omp target enter data map(to : A)
  DOUBLE_ALL(A);
  DOUBLE_ALL(A);
#pragma omp target
  A[0] = 7;
#pragma acc exit data copyout(A)
  CHECK_EACH(N, A[I], I ? 4 * I : 7);
}
