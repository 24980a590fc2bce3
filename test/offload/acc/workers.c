// Workers between gangs and vector lanes. test/compiler/openacc.c checks the plans.
// REQUIRES: clang22
// BUILD: %cc -acc %s -o %t
// RUN: %t
#include "check.h"
#include <math.h>

enum { Rows = 77, Most = 90 };

static int Starts[Rows + 1], Values[Rows * Most];

static void fillRows(void) {
  for (int Row = 0; Row < Rows; ++Row)
    Starts[Row + 1] = Starts[Row] + Row * 37 % Most;
  for (int I = 0; I < Starts[Rows]; ++I)
    Values[I] = I * 7 % 23 - 9;
}

static long sumOf(int Row) {
  long Sum = 0;
  for (int I = Starts[Row]; I < Starts[Row + 1]; ++I)
    Sum += Values[I];
  return Sum;
}

// CHECK-LABEL: in RowsOfAnyLength
// CHECK: over gangs and their workers, of up to 8 lanes
// CHECK-NEXT: over a worker's lanes; reduction(+:Sum)
CASE(RowsOfAnyLength) {
  long Out[Rows], Sum;
  int I = -1;
  fillRows();
  for (int Row = 0; Row < Rows; ++Row)
    Out[Row] = Row;
#pragma acc parallel loop gang worker num_gangs(3) num_workers(5) vector_length(8)
  for (int Row = Rows - 1; Row >= 0; --Row) {
    Sum = 100;
#pragma acc loop vector reduction(+ : Sum)
    for (I = Starts[Row]; I != Starts[Row + 1]; ++I)
      Sum += Values[I];
    Out[Row] += Sum;
  }
  CHECK_EACH(Rows, Out[I], I + 100 + sumOf(I));
}

// CHECK-LABEL: in EachLevelReduces
// CHECK: over gangs
// CHECK-NEXT: over a gang's workers, of up to 32 lanes
// CHECK-NEXT: over a worker's lanes
CASE(EachLevelReduces) {
  long Total = 1, OfGangs[3];
  double Peaks[3][Rows];
  fillRows();
#pragma acc parallel loop gang reduction(+ : Total)
  for (int Gang = 0; Gang < 3; ++Gang) {
    long OfGang = 0;
#pragma acc loop worker reduction(+ : Total, OfGang)
    for (int Row = 0; Row < Rows; ++Row) {
      double Peak = -50;
      Total += 1000;
#pragma acc loop vector reduction(+ : Total) reduction(max : Peak)
      for (int I = Starts[Row]; I < Starts[Row + 1]; ++I)
        Total += Values[I], Peak = fmax(Peak, I * Gang);
      OfGang += Peak > 0;
      Peaks[Gang][Row] = Peak;
    }
    OfGangs[Gang] = OfGang;
  }
  long Expected = 1;
  for (int Row = 0; Row < Rows; ++Row)
    Expected += 3 * (1000 + sumOf(Row));
  CHECK_EQ(Total, Expected);
  CHECK_EACH(3, OfGangs[I], I ? Rows - 1 : 0);
  CHECK_EACH(Rows, Peaks[2][I], I ? 2 * (Starts[I + 1] - 1) : -50);
}

// CHECK-LABEL: in AWorkersLanesShareItsArrays
// CHECK: over gangs and their workers
CASE(AWorkersLanesShareItsArrays) {
  int Out[Rows][40], Fixed[40], *Section = NULL, Length = 40;
#pragma acc parallel loop gang worker private(Fixed, Section[2 : Length])
  for (int Row = 0; Row < Rows; ++Row) {
#pragma acc loop vector
    for (int I = 0; I < 40; ++I)
      Fixed[I] = Row + I, Section[I + 2] = 2 * I;
    Fixed[0] -= 1000;
#pragma acc loop vector
    for (unsigned char I = 255; I > 215; --I)
      Out[Row][255 - I] = Fixed[I - 216] + Section[I - 214];
  }
  CHECK_EACH(Rows * 40, Out[I / 40][I % 40], I / 40 + 3 * (39 - I % 40) - (I % 40 == 39) * 1000);
}

static int next(int *Counter) { return ++*Counter; }

// CHECK-LABEL: in EffectsHappenOnceForAWorker
// CHECK: over gangs and their workers
CASE(EffectsHappenOnceForAWorker) {
  int Calls[Rows] = {0}, Out[Rows][6][6] = {{{0}}}, Tickets = 0, Seen[Rows] = {0};
#pragma acc parallel loop gang worker copy(Tickets)
  for (int Row = 0; Row < Rows; ++Row) {
    int Ticket, Turn = 0;
    if (Row % 5 == 0)
      continue;
#pragma acc atomic capture
    Ticket = Tickets++;
    while (Turn < 9) {
      Turn = next(&Calls[Row]);
      if (Turn > Row % 3)
        break;
#pragma acc loop vector collapse(2)
      for (int I = 0; I < 6; ++I)
        for (int J = 0; J < 12; J += 2) {
          if (I == 3)
            continue;
          Out[Row][I][J / 2] += Turn;
        }
    }
#pragma acc loop vector
    for (int I = 30; I < 31; ++I)
      Seen[Ticket] += 1;
  }
  CHECK_EACH(Rows, Calls[I], I % 5 ? I % 3 + 1 : 0);
  CHECK_EACH(Rows, Out[I][5][5] + Out[I][3][0], I % 5 ? I % 3 * (I % 3 + 1) / 2 : 0);
  CHECK_EACH(Rows, Seen[I], I < 61);
}

// CHECK-LABEL: in WhatLanesCannotShareLeavesOneWorker
// CHECK: over gangs of one worker, as a worker's lanes cannot share 'Own' at line
// CHECK: over gangs of one worker, as a worker's lanes cannot share 'Found' at line
// CHECK: over gangs of one worker, as a worker's lanes cannot share 'Count' at line
// CHECK: over gangs of one worker, as only one lane may run the declaration
CASE(WhatLanesCannotShareLeavesOneWorker) {
  int Out[Rows] = {0};
#pragma acc parallel loop gang worker
  for (int Row = 0; Row < Rows; ++Row) {
    int Own[40];
#pragma acc loop vector
    for (int I = 0; I < 40; ++I)
      Own[I] = I;
    Out[Row] += Own[39];
  }
#pragma acc parallel loop gang worker
  for (int Row = 0; Row < Rows; ++Row) {
    int Found = 0;
#pragma acc loop vector
    for (int I = 0; I < 40; ++I)
      if (I == 17)
        Found = I;
    Out[Row] += Found;
  }
#pragma acc parallel loop gang worker
  for (int Row = 0; Row < Rows; ++Row) {
    int Count = 0;
    next(&Count);
#pragma acc loop vector
    for (int I = 0; I < 40; ++I)
      if (I == 17)
        Out[Row] += Count;
  }
#pragma acc parallel loop gang worker
  for (int Row = 0; Row < Rows; ++Row) {
    const int Now = next(&Out[Row]);
#pragma acc loop vector
    for (int I = 0; I < 40; ++I)
      if (I == 17)
        Out[Row] += Now;
  }
  CHECK_EACH(Rows, Out[I], 2 * (39 + 17 + 1 + 1));
}
