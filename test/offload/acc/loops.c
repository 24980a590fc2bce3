// OpenACC's loops: their levels, private data and reductions.
// REQUIRES: clang22
// BUILD: %cc -acc %s -o %t
// RUN: %t
#include "check.h"
#include <openacc.h>

enum { Rows = 5, N = 70 };

CASE(EachLevelRunsEachIterationOnce) {
  int A[Rows][3][N] = {{{0}}}, Row, Plane, I, Shift;
#pragma acc parallel loop gang num_gangs(3) num_workers(2) vector_length(32)
  for (Row = 0; Row < Rows; ++Row) {
    Shift = Row + 1;
#pragma acc loop worker
    for (Plane = 2; Plane >= 0; --Plane)
#pragma acc loop vector
      for (I = 0; I < N; ++I)
        A[Row][Plane][I] += Shift;
  }
#pragma acc parallel num_gangs(2, 2)
#pragma acc loop gang(dim : 2)
  for (Row = 0; Row < Rows; ++Row) {
    const int First = A[Row][0][0];
#pragma acc loop gang(dim : 1)
    for (Plane = 0; Plane < 3; ++Plane)
      for (I = 0; I < N; ++I)
        A[Row][Plane][I] += Plane || I ? First : 0;
  }
#pragma acc parallel loop tile(atRunTime(2), *) device_type(radeon) seq
  for (Row = 0; Row < Rows; ++Row)
    for (I = 0; I < N; ++I) {
#pragma acc cache(A[Row][1][I : 1])
      A[Row][1][I] += 100;
    }
  CHECK_EACH(Rows * 3 * N, A[I / N / 3][I / N % 3][I % N],
             (I / N / 3 + 1) * (I % (3 * N) ? 2 : 1) + (I / N % 3 == 1 ? 100 : 0));
}

CASE(EachGangRunsTheCodeAroundLoops) {
  int Gangs = 0, Count = 0, Once = 0, Own[2] = {10, 20}, A[N] = {0};
#pragma acc parallel num_gangs(3) reduction(+ : Gangs) firstprivate(Own) copy(Count)
  {
    Gangs += Own[0]++;
#pragma acc atomic
    ++Count;
  }
  CHECK(Gangs == 30 && Count == 3 && Own[0] == 10);
#pragma acc parallel copy(Once)
  {
    ++Once;
#pragma acc loop
    for (int I = 0; I < N; ++I)
      A[I] += Once;
  }
  CHECK_EACH(N, A[I], 1);
}

CASE(StaticLoopsGiveAGangTheSameIterations) {
  int A[N], B[N];
#pragma acc parallel num_gangs(4) create(A) copyout(B)
  {
#pragma acc loop gang(static : 2)
    for (int I = 0; I < N; ++I)
      A[I] = I;
#pragma acc loop gang(static : 2)
    for (int I = 0; I < N; ++I)
      B[I] = A[I] + 1;
  }
  CHECK_EACH(N, B[I], I + 1);
}

CASE(PrivateDataAtEachLevel) {
  int Line[N], Pair[2] = {-1, -1}, Out[Rows][N], Given[N], *Scratch = NULL, *Start = Given,
               Length = 3;
#pragma acc parallel loop gang private(Line)
  for (int Row = 0; Row < Rows; ++Row) {
#pragma acc loop vector
    for (int I = 0; I < N; ++I)
      Line[I] = Row * I;
#pragma acc loop worker private(Pair, Scratch[1 : Length])
    for (int I = 0; I < N; ++I) {
      Pair[I % 2] = Line[N - 1 - I];
      Scratch[1 + I % 3] = Pair[I % 2];
      Out[Row][I] = Scratch[1 + I % 3];
    }
  }
  CHECK_EQ(Pair[0], -1);
  CHECK_EACH(Rows * N, Out[I / N][I % N], I / N * (N - 1 - I % N));

  Given[4] = Given[5] = 1;
#pragma acc data copyin(Given)
  {
    Given[4] = Given[5] = 2;
#pragma acc parallel num_gangs(2) firstprivate(Start[4 : 2])
    {
      Start[4] += Start[5];
#pragma acc loop gang
      for (int Row = 0; Row < Rows; ++Row)
        Out[Row][0] = Start[4];
    }
  }
  CHECK_EACH(Rows, Out[I][0], 4);
}

CASE(ScalarsAreCopiedOrSharedAsTheirUseShows) {
  int Out[Rows][N], Where[Rows], Temporary = 5, Found;
#pragma acc parallel loop gang
  for (int Row = 0; Row < Rows; ++Row) {
    Found = -1;
    int Twice = 0;
#pragma acc loop vector
    for (int I = 0; I < N; ++I) {
      if (I % 2)
        Temporary = I * Row;
      Out[Row][I] = I % 2 ? Temporary : 0;
      if (I != Row * 7)
        continue;
      Found = I;
      Twice = 2 * I;
      Out[Row][I] += Twice - 2 * I;
    }
    Where[Row] = Found + Twice;
  }
  CHECK_EQ(Temporary, 5);
  CHECK_EACH(Rows, Where[I], 21 * I);
  CHECK_EACH(Rows * N, Out[I / N][I % N], I % 2 * (I % N) * (I / N));
}

CASE(ReductionsOfEachOperator) {
  int Sum = 1, Most = -9, Least = 9, And = ~0, Or = 0, Xor = 0, All = 1, Any = 0, Less = 0;
  double Product = 3;
  double _Complex Turned = 1, Imaginary = __builtin_complex(0.0, 1.0);
#pragma acc parallel loop reduction(+ : Sum, Turned) reduction(max : Most) reduction(min : Least)  \
    reduction(& : And) reduction(| : Or) reduction(^ : Xor) reduction(&& : All)                    \
        reduction(|| : Any) reduction(* : Product) reduction(- : Less)
  for (int J = 1; J <= N; ++J) {
    Sum += J, Less -= J, Turned += J * Imaginary;
    Most = -J > Most ? -J : Most, Least = J < Least ? J : Least;
    And &= ~(1 << J % 4), Or |= 1 << J % 5, Xor ^= J;
    All = All && J != 33, Any = Any || J == 33;
    Product *= J % 35 ? 1 : 2;
  }
  CHECK(Sum == 2486 && Less == -2485 && Turned == 1 + 2485 * Imaginary && Most == -1 && Least == 1);
  CHECK(And == ~15 && Or == 31 && Xor == 71 && !All && Any && Product == 12);
}

CASE(ReductionsReachAllLevels) {
  long Total = 1, Inner = 0, Sums[Rows], Sum;
  int Bins[4] = {0}, *Part = Bins;
  struct Pair {
    int Count;
    double Sums[2];
  } Both = {1, {2, 3}};
#pragma acc parallel reduction(+ : Total, Both)
#pragma acc loop gang
  for (int Row = 0; Row < Rows; ++Row) {
    Sum = Row;
#pragma acc loop vector reduction(+ : Sum, Inner)
    for (int I = 0; I < N; ++I)
      Sum += I, ++Total, ++Both.Count, ++Both.Sums[I % 2], Inner += 2;
    Sums[Row] = Sum;
  }
  CHECK(Total == 351 && Inner == 700 && Both.Count == 351 && Both.Sums[0] == 177 &&
        Both.Sums[1] == 178);
  CHECK_EACH(Rows, Sums[I], 2415 + I);
#pragma acc parallel
  {
#pragma acc loop gang vector reduction(+ : Total, Part[1 : 2])
    for (int I = 0; I < N; ++I)
      --Total, ++Part[1 + I % 2];
  }
#pragma acc serial loop reduction(+ : Total)
  for (int I = 0; I < N; ++I)
    --Total;
  CHECK(Total == 211 && Bins[0] == 0 && Bins[1] == 35 && Bins[2] == 35);
}

CASE(OrderIsKeptWhereItIsAskedFor) {
  int A[N] = {1}, B[N] = {1}, C[N] = {1};
#pragma acc parallel loop seq
  for (int I = 1; I < N; ++I)
    A[I] = A[I - 1] + 1;
#pragma acc parallel loop auto
  for (int I = 1; I < N; ++I)
    B[I] = B[I - 1] + 1;
#pragma acc serial loop gang vector
  for (int I = 1; I < N; ++I)
    C[I] = C[I - 1] + 1;
  CHECK_EACH(N, A[I] + B[I] + C[I], 3 * I + 3);
}

CASE(Atomics) {
  int Next = 0, Seen[N] = {0}, Last = 0, Read = 0;
#pragma acc parallel loop copy(Next, Last, Read)
  for (int I = 0; I < N; ++I) {
    int Ticket;
#pragma acc atomic capture
    Ticket = Next++;
#pragma acc atomic update
    Seen[Ticket] += 1;
#pragma acc atomic write
    Last = 4;
    if (I == 3) {
#pragma acc atomic read
      Read = Last;
    }
  }
  CHECK(Next == N && Read == 4);
  CHECK_EACH(N, Seen[I], 1);
}
