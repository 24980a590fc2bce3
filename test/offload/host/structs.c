// Struct members, pointer attachment and user-defined mappers.
// RUN: %t
#include "check.h"

typedef struct {
  char Before;
  int Count;
  double Skipped;
  int *Data;
  double Inline[4];
  int After;
} Record;

CASE(MembersMoveAlone) {
  Record R = {.Before = 1, .Count = 2, .Skipped = 3, .Inline = {4, 5, 6, 7}, .After = 8};
#pragma omp target data map(to : R.Count) map(tofrom : R.Inline[1 : 2])
  {
    R.Skipped = 30, R.Inline[0] = 40;
#pragma omp target map(alloc : R.Count, R.Inline[1 : 2])
    R.Inline[2] += R.Count, R.Count = -1;
  }
  CHECK_EQ(R.Count, 2);
  CHECK_EQ(R.Skipped, 30);
  CHECK_EQ(R.Inline[0], 40);
  CHECK_EQ(R.Inline[2], 8);
  CHECK(!isPresent(&R.Count) && !isPresent(&R.Inline[1]));
}

CASE(CopiesBackKeepTheHostPointer) {
  int Data[4] = {1, 2, 3, 4};
  Record R = {.Count = 4, .Data = Data};
#pragma omp target map(R, R.Data[1 : 3])
  R.Data[3] += R.Count++;
  CHECK(R.Data == Data);
  CHECK_EQ(R.Count, 5);
  CHECK_EQ(Data[3], 8);
  CHECK(!isPresent(&R) && !isPresent(&Data[1]));
}

CASE(UpdatesKeepBothPointers) {
  int Data[4] = {0};
  Record Storage = {.Data = Data}, *R = &Storage;
#pragma omp target enter data map(to : R[0 : 1])
#pragma omp target enter data map(to : R->Data[0 : 4])
  R->Count = 6;
#pragma omp target update to(R[0 : 1])
#pragma omp target
  R->Data[2] = R->Count, R->After = 9;
  CHECK_EQ(Data[2], 0);
#pragma omp target update from(R[0 : 1])
  CHECK(R->Data == Data);
  CHECK_EQ(R->After, 9);
#pragma omp target exit data map(from : R->Data[0 : 4])
#pragma omp target exit data map(from : R[0 : 1])
  CHECK(R->Data == Data);
  CHECK_EQ(Data[2], 6);
  CHECK(!isPresent(R) && !isPresent(Data));
}

CASE(PointerIsAttachedAgainToNewData) {
  int Buffers[2][8] = {{0}};
  Record R = {0};
#pragma omp target data map(to : R)
  for (int Round = 0; Round < 4; ++Round) {
    R.Data = Buffers[Round % 2];
#pragma omp target map(R.Data[0 : 8])
    R.Data[0] += Round + 1;
  }
  CHECK_EQ(Buffers[0][0], 4);
  CHECK_EQ(Buffers[1][0], 6);
}

CASE(NewStructAttachesToPresentData) {
  int Data[4] = {0};
  Record R = {.Data = Data};
#pragma omp target data map(Data)
#pragma omp target map(R, R.Data[0 : 4])
  R.Data[1] = 5;
  CHECK_EQ(Data[1], 5);
}

CASE(TwoLevelsOfPointers) {
  int Data[4] = {0};
  Record Inner = {.Data = Data};
  struct {
    Record *Inner;
  } Outer = {&Inner};
#pragma omp target enter data map(to : Outer)
#pragma omp target enter data map(to : Outer.Inner[0 : 1])
#pragma omp target enter data map(to : Outer.Inner->Data[0 : 4])
#pragma omp target
  Outer.Inner->Data[3] = 3;
#pragma omp target exit data map(from : Outer.Inner->Data[0 : 4])
#pragma omp target exit data map(from : Outer.Inner[0 : 1])
#pragma omp target exit data map(from : Outer)
  CHECK_EQ(Data[3], 3);
  CHECK(Outer.Inner == &Inner && Inner.Data == Data);
  CHECK(!isPresent(&Outer) && !isPresent(&Inner) && !isPresent(Data));
}

typedef struct {
  int Count;
  int *Data;
} Vector;
#pragma omp declare mapper(Vector V) map(V, V.Data[0 : V.Count])
#pragma omp declare mapper(readOnly : Vector V) map(to : V, V.Data[0 : V.Count])

typedef struct {
  int Count;
  Vector *Rows;
} Matrix;
#pragma omp declare mapper(Matrix M) map(M, M.Rows[0 : M.Count])

CASE(Mapper) {
  int Data[3] = {1, 2, 3};
  Vector V = {3, Data};
#pragma omp target map(V)
  V.Data[2] += V.Count;
  CHECK_EQ(Data[2], 6);
#pragma omp target map(mapper(readOnly), tofrom : V)
  V.Data[2] = -1;
  CHECK_EQ(Data[2], 6);
  CHECK(V.Data == Data && !isPresent(&V) && !isPresent(Data));
}

CASE(MapperInUpdateAndDelete) {
  int Data[3] = {0};
  Vector V = {3, Data};
#pragma omp target enter data map(to : V)
#pragma omp target enter data map(to : V)
  Data[0] = 4;
#pragma omp target update to(V)
#pragma omp target
  V.Data[1] = V.Data[0] + 1;
  CHECK_EQ(Data[1], 0);
#pragma omp target update from(V)
  CHECK_EQ(Data[1], 5);
#pragma omp target exit data map(delete : V)
  CHECK(V.Data == Data && !isPresent(&V) && !isPresent(Data));
}

enum { Rows = 6 };

static void makeRows(Vector *Row, int (*Data)[Rows]) {
  for (int I = 0; I < Rows; ++I)
    Row[I] = (Vector){I, Data[I]};
}

static void checkRows(Vector *Row, int (*Data)[Rows]) {
  CHECK_EACH(Rows * Rows, Data[I / Rows][I % Rows], I % Rows < I / Rows);
  CHECK_EACH(Rows, Row[I].Data == Data[I], 1);
  CHECK_EACH(Rows, isPresent(&Row[I]) || isPresent(Data[I]), 0);
}

CASE(MapperOverArray) {
  int Data[Rows][Rows] = {{0}};
  Vector Row[Rows];
  makeRows(Row, Data);
#pragma omp target map(Row[0 : Rows])
  for (int I = 0; I < Rows; ++I)
    for (int J = 0; J < Row[I].Count; ++J)
      ++Row[I].Data[J];
  checkRows(Row, Data);
}

CASE(NestedMappersInsideDataRegion) {
  int Data[Rows][Rows] = {{0}};
  Vector Row[Rows];
  makeRows(Row, Data);
  Matrix M = {Rows, Row};
#pragma omp target data map(M)
  {
#pragma omp target
    for (int I = 0; I < M.Count; ++I)
      for (int J = 0; J < M.Rows[I].Count; ++J)
        ++M.Rows[I].Data[J];
    CHECK_EQ(Data[1][0], 0);
  }
  checkRows(Row, Data);
  CHECK(M.Rows == Row && !isPresent(&M));
}

CASE(MappedRowsShareTheirData) {
  int Data[2] = {0};
  Vector Row[2] = {{2, Data}, {2, Data}};
#pragma omp target map(Row[0 : 2])
  Row[0].Data[1] += 1, Row[1].Data[1] += 2;
  CHECK_EQ(Data[1], 3);
  CHECK(!isPresent(Data) && !isPresent(Row));
}

CASE(SectionsBesideOtherMembersWithoutTheirStruct) {
  int First[4] = {1, 2, 3, 4}, Last[4] = {0};
  struct {
    int *Before;
    char Unmapped[40];
    int Factor, Offset;
    int *After;
  } S = {First, "", 3, 5, Last}, *P = &S;
#pragma omp target data map(to : S.Before[0 : 4], S.Factor, S.Offset) map(from : S.After[0 : 4])
#pragma omp target teams distribute parallel for
  for (int I = 0; I < 4; ++I)
    S.After[I] = S.Before[I] * S.Factor + S.Offset;
  CHECK_EACH(4, Last[I], First[I] * 3 + 5);

#pragma omp target enter data map(to : P->After[0 : 4], P->Offset)
#pragma omp target
  P->After[1] = -P->Offset;
  CHECK_EQ(Last[1], 11);
#pragma omp target exit data map(from : P->After[0 : 4], P->Offset)
  CHECK_EQ(Last[1], -5);
  CHECK(S.After == Last && !isPresent(&S.Offset) && !isPresent(&S.After) && !isPresent(Last));
}
