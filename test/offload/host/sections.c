// `target update` of a section with gaps moves its elements, and no others.
// BUILD: %cc %s -o %t && %cc -g0 %s -o %t.bare
// RUN: %t && %t.bare
#include "check.h"

enum { Rows = 10, Columns = 12, N = Rows * Columns, Four = 4 };

static int Line[N], Grid[Rows][Columns];
struct Record {
  int Before;
  int Line[N];
  int Grid[Rows][Columns];
  int *Data;
  int (*Table)[Columns];
  struct Record *Next;
} Global;

static int among(long Index, int First, int Count, int Step) {
  return Index >= First && (Index - First) % Step == 0 && (Index - First) / Step < Count;
}
#define ROW(...) among(I / Columns, __VA_ARGS__)
#define COLUMN(...) among(I % Columns, __VA_ARGS__)

static void fill(int *Flat, int From) {
  for (int I = 0; I < N; ++I)
    Flat[I] = From + I;
}

/// Updates the items, which lie in the N ints at Start, in each direction. Moved is true of I if
/// the items include that int.
#define MOVES(Start, Moved, ...)                                                                   \
  do {                                                                                             \
    int *Flat = Start;                                                                             \
    CONTEXT("%s", #__VA_ARGS__);                                                                   \
    fill(Flat, 0);                                                                                 \
    OMP(target enter data map(to : Flat [0:N]))                                                    \
    fill(Flat, 1000);                                                                              \
    OMP(target update from(__VA_ARGS__))                                                           \
    CHECK_EACH(N, Flat[I], (Moved) ? I : 1000 + I);                                                \
    fill(Flat, 2000);                                                                              \
    OMP(target update to(__VA_ARGS__))                                                             \
    OMP(target exit data map(from : Flat [0:N]))                                                   \
    CHECK_EACH(N, Flat[I], (Moved) ? 2000 + I : I);                                                \
  } while (0)

CASE(OneDimension) {
  int Local[N], *Pointer = Local, Length = atRunTime(5), Lengths[2] = {0, 6}, None = atRunTime(0);
  MOVES(Local, among(I, 1, 4, 3), Local [1:4:3]);
  MOVES(Local, among(I, 0, 60, 2), Pointer[:N / 2:2]);
  MOVES(Local, among(I, 5, 5, 7), Pointer [Length:Length:(7)]);
  MOVES(Local, among(I, 2, 6, 2), Pointer [Length > 1 ? 2 : 3:Lengths[1]:2U]);
  MOVES(Local, among(I, 2, 5, 1), Pointer [2:Length:1]);
  MOVES(Local, among(I, 2, 5, 1), Pointer [Length > 1 ? 2 : 3:Length]);
  MOVES(Local, I == 3, Pointer [3:1:Length]);
  MOVES(Local, 0, Pointer [3:None:2]);
}

CASE(Globals) {
  MOVES(Line, among(I, 0, 4, 3), Line [0:Four:3]);
  MOVES(Line, among(I, 2, 4, 3), Line [2:Four:3]);
  MOVES(Grid[0], ROW(3, 1, 1) && COLUMN(0, 4, 2), Grid[3] [0:Four:2]);
#if __clang_major__ >= 22
  MOVES(Global.Line, among(I, 0, 4, 3), Global.Line [0:4:3]);
#endif
}

CASE(TwoDimensions) {
  int (*Table)[Columns] = Grid, Two = atRunTime(2);
  MOVES(Grid[0], ROW(1, 3, 2) && COLUMN(2, 3, 3), Grid [1:3:2] [2:3:3]);
  MOVES(Grid[0], ROW(2, 2, 4) && COLUMN(1, 2, 1), Table [2:2:4] [1:2]);
  MOVES(Grid[0], ROW(2, 2, 2) && COLUMN(2, 4, 2), Grid [Two:Two:Two] [2:4:Two]);
  MOVES(Grid[0], ROW(1, 4, 2) && COLUMN(5, 1, 1), Grid [1:4:2][5]);
  MOVES(Grid[0], ROW(1, 2, 1) && COLUMN(3, 9, 1), Grid [1:2] [3:]);
#if __clang_major__ >= 22
  MOVES(Grid[0], ROW(1, 2, 3) && COLUMN(2, 2, 1), Grid [1:2:3] [Two:Two]);
  MOVES(Grid[0], ROW(1, 3, 3), Grid [1:3:3][:]);
  MOVES(Grid[0], ROW(1, 2, 3), Table [1:Two:3] [0:Columns]);
#endif
}

CASE(StepsAndLengthsThatClangLoses) {
  const int Two = atRunTime(2);
  MOVES(Line, among(I, 0, 4, 2), Line [0:4:Two]);
  MOVES(*Grid, ROW(0, 2, 1) && COLUMN(1, 6, 2), Grid [0:2] [1 : /* to the end */:2]);
  MOVES(*Grid, ROW(0, 2, 1) && COLUMN(2, 2, 1), Grid [0:2] [Two:Two]);
  MOVES(*Grid, ROW(0, 4, 2), Grid [0:4:2][:]);
  MOVES(*Grid, ROW(1, 3, 2) && COLUMN(2, 1, 1), Grid [1:3:Two][Two]);
}

CASE(OneRowBehindAPointer) {
  int *Table[2] = {0, Line};
  MOVES(Line, among(I, 3, 4, 2), Table [1:1] [3:4:2]);
}

CASE(ThreeDimensions) {
  int Cube[2][5][Columns];
  MOVES(Cube[0][0], ROW(6, 2, 1) && COLUMN(2, 2, 1), Cube[1] [1:2] [2:2]);
  MOVES(Cube[0][0], ROW(3, 2, 5) && COLUMN(1, 3, 4), Cube [0:2][3] [1:3:4]);
  MOVES(Cube[0][0], (ROW(1, 2, 2) || ROW(6, 2, 2)) && COLUMN(7, 2, 1), Cube [0:2] [1:2:2] [7:2]);
}

CASE(VariableLengthArrays) {
  int Width = atRunTime(Columns), Array[Rows][Width];
  MOVES(Array[0], ROW(1, 3, 2) && COLUMN(2, 3, 3), Array [1:3:2] [2:3:3]);
  MOVES(Array[0], ROW(4, 1, 1) && COLUMN(2, 3, 3), Array[4] [2:3:3]);
}

CASE(Members) {
  struct Record Inner = {.Data = Line, .Table = Grid}, Outer = {.Next = &Inner}, *Pointer = &Inner;
  int Length = atRunTime(5);
  MOVES(Inner.Line, among(I, 1, 4, 2), Inner.Line [1:Four:2]);
  MOVES(Inner.Grid[0], ROW(1, 2, 2) && COLUMN(1, 3, 1), Pointer->Grid [1:2:2] [1:3]);
  MOVES(Line, among(I, 1, 5, 2), Pointer->Data [1:Length:2]);
  MOVES(Line, among(I, 1, 5, 2), Outer.Next->Data [1:Length:2]);
  MOVES(Grid[0], ROW(1, 2, 2) && COLUMN(1, 3, 1), Inner.Table [1:2:2] [1:3]);
  MOVES(Grid[0], ROW(1, 2, 2) && COLUMN(1, 3, 1), Outer.Next->Table [1:2:2] [1:3]);
}

CASE(SeveralItems) {
  int *Low = Grid[0], *High = Grid[9], (*Table)[Columns] = Grid;
  MOVES(Low, I < 4 || (ROW(1, 3, 2) && COLUMN(2, 2, 1)) || among(I, 108, 3, 2), Low [0:4],
        Grid [1:3:2] [2:2], High [0:3:2]);
  MOVES(Low, (ROW(1, 2, 1) && COLUMN(0, 2, 1)) || (ROW(5, 2, 2) && COLUMN(4, 3, 1)) || I >= 108,
        Grid [1:2] [0:2], Table [5:2:2] [4:3], High [0:Columns]);
}

static void sendLater(int Row, int *Order) {
#pragma omp target update to(Grid[Row : 2 : 5][3 : 2 : Row + 1]) nowait depend(inout : *Order)
#pragma omp target update to(Grid[Row][10 : 1], Order[0 : 0 : 2]) nowait depend(inout : *Order)
}

CASE(DeferredUpdateOutlivesItsCaller) {
  int *Flat = Grid[0], Order = 0, Released = 0;
  fill(Flat, 0);
#pragma omp target data map(Grid)
  {
    fill(Flat, 1000);
#pragma omp parallel num_threads(2)
#pragma omp single
    {
#pragma omp task depend(out : Order) shared(Released)
      while (omp_get_num_threads() > 1 && !__atomic_load_n(&Released, __ATOMIC_ACQUIRE))
        ;
      for (int Row = 0; Row < 5; ++Row)
        sendLater(Row, &Order);
      __atomic_store_n(&Released, 1, __ATOMIC_RELEASE);
    }
#pragma omp target update to(Flat[11 : 2 : 12]) depend(in : Order)
  }
  CHECK_EACH(N, Flat[I] - I,
             1000 *
                 (COLUMN(3, 2, I / Columns % 5 + 1) || among(I, 10, 5, 12) || among(I, 11, 2, 12)));
}

struct Vector {
  int Length;
  int *Data;
};
#pragma omp declare mapper(struct Vector V) map(V, V.Data[0 : V.Length])

CASE(ElementsWithAMapper) {
  struct Vector Vectors[Rows];
  int *Flat = Grid[0];
  for (int Row = 0; Row < Rows; ++Row)
    Vectors[Row] = (struct Vector){Columns, Grid[Row]};
  fill(Flat, 0);
#pragma omp target data map(Vectors[0 : Rows])
  {
    fill(Flat, 1000);
#pragma omp target update to(Vectors[1 : 3 : 3])
  }
  CHECK_EACH(N, Flat[I] - I, 1000 * ROW(1, 3, 3));
}
