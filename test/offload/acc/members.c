// Private copies of the members of structs.
// REQUIRES: clang22
// BUILD: %cc -acc %s -o %t
// RUN: %t
#include "check.h"

enum { N = 300 };

struct State {
  int Spare, Row[3], *Far, Out[N];
  struct {
    double Deep;
  } Inner;
};

#define SPARE(Of) ((*(Of)).Spare)

CASE(TheOtherMembersStayShared) {
  struct State Whole = {.Spare = -1, .Row = {7, 7, 7}}, *Near = &Whole;
#pragma acc parallel loop private(Whole.Spare, Whole.Row, Whole.Far[1 : 2], Whole.Inner.Deep)
  for (int I = 0; I < N; ++I) {
    Whole.Spare = I, Whole.Row[I % 3] = 2 * I, Whole.Far[2] = 1, Whole.Inner.Deep = 3;
    Whole.Out[I] = Whole.Spare + Whole.Row[I % 3] + Whole.Far[2] + (int)Whole.Inner.Deep;
  }
  CHECK_EACH(N, Whole.Out[I], 3 * I + 4);
#pragma acc kernels loop private(Near->Spare) copy(Near[0 : 1])
  for (int I = 0; I < N; ++I)
    SPARE(Near) = I, Near->Out[I] = Near->Spare;
  CHECK_EACH(N, Whole.Out[I], I);
  CHECK(Whole.Spare == -1 && Whole.Row[1] == 7 && !Whole.Far && Whole.Inner.Deep == 0);
}

CASE(EachGangHasItsOwn) {
  int Given[4] = {1, 2, 3, 4};
  struct State Whole = {.Spare = 5, .Row = {7, 8, 9}, .Far = Given};
#pragma acc parallel num_gangs(3) firstprivate(Whole.Spare, Whole.Row, Whole.Far[1 : 3])           \
    private(Whole.Inner.Deep)
  {
    Whole.Spare += 1;
    Whole.Far[3] += 10;
#pragma acc loop
    for (int I = 0; I < N; ++I) {
      Whole.Inner.Deep = I;
      Whole.Out[I] = Whole.Spare + Whole.Row[I % 3] + Whole.Far[3] + (int)Whole.Inner.Deep;
    }
  }
  CHECK_EACH(N, Whole.Out[I], 6 + 7 + I % 3 + 14 + I);
  CHECK(Whole.Spare == 5 && Given[3] == 4 && Whole.Far == Given);
}
