// However it travels, a mapped item is a copy, and the bytes beside it are untouched.
// RUN: %t
#include "check.h"

enum { Margin = 64 };
static const long Sizes[] = {1,    3,    15,   16,    17,     191,     193,     1000,
                             4095, 4097, 9000, 65537, 300001, 4194305, 20000003};

static unsigned char pattern(long Index) { return Index * 7 + Index / 251; }

static unsigned char *makeBuffer(long Size) {
  unsigned char *Buffer = malloc(Size + 2 * Margin);
  for (long I = 0; I < Size + 2 * Margin; ++I)
    Buffer[I] = pattern(I);
  CONTEXT("%ld bytes", Size);
  return Buffer;
}

CASE(BytesBesideAnItemAreUntouched) {
  for (int Index = 0; Index < COUNT(Sizes); ++Index) {
    const long Size = Sizes[Index], Start = Margin - Index;
    unsigned char *Buffer = makeBuffer(Size), *Item = Buffer + Start;
#pragma omp target data map(Item[0 : Size])
    {
      Item[-1] ^= 1, Item[Size] ^= 1;
#pragma omp target teams distribute parallel for
      for (long I = 0; I < Size; ++I)
        Item[I] ^= 2;
    }
    Item[-1] ^= 1, Item[Size] ^= 1;
#pragma omp target teams distribute parallel for map(Item[0 : Size])
    for (long I = 0; I < Size; ++I)
      Item[I] ^= 4;
    CHECK_EACH(Size + 2 * Margin, Buffer[I], pattern(I) ^ (I >= Start && I < Start + Size ? 6 : 0));
    free(Buffer);
  }
}

CASE(WritesToAnInputStayOnTheDevice) {
  for (int Index = 0; Index < COUNT(Sizes); ++Index) {
    const long Size = Sizes[Index];
    unsigned char *Input = makeBuffer(Size);
    for (int Round = 0; Round < 4; ++Round) {
      long Wrong = 0;
#pragma omp target teams distribute parallel for map(to : Input[0 : Size]) reduction(+ : Wrong)
      for (long I = 0; I < Size; ++I)
        Wrong += Input[I] != pattern(I), Input[I] = 0;
      CHECK_EQ(Wrong, 0);
    }
    CHECK_EACH(Size, Input[I], pattern(I));
    free(Input);
  }
}

CASE(SourceMayChangeOnceTheConstructReturns) {
  for (int Index = 0; Index < COUNT(Sizes); ++Index) {
    const long Size = Sizes[Index];
    unsigned char *Item = makeBuffer(Size);
#pragma omp target enter data map(to : Item[0 : Size])
    for (int Round = 0; Round < 3; ++Round) {
      Item[Size - 1] = ~pattern(Size - 1);
      memset(Item, 0, Size);
#pragma omp target update from(Item[0 : Size])
#pragma omp target update to(Item[0 : Size])
    }
    Item[Size - 1] = ~pattern(Size - 1);
#pragma omp target exit data map(from : Item[0 : Size])
    CHECK_EACH(Size, Item[I], pattern(I));
    free(Item);
  }
}

CASE(SmallItemsOfEveryKindTogether) {
  struct {
    char In, Gap, Out;
    short Both;
  } Packed = {1, 2, 3, 4};
  char *In = &Packed.In, *Out = &Packed.Out;
  short *Both = &Packed.Both;
  for (int Round = 0; Round < 30; ++Round) {
    Packed.In = Round;
#pragma omp target map(to : In[0 : 1]) map(from : Out[0 : 1]) map(Both[0 : 1])
    *Out = *In + 1, *Both += *In, *In = -1;
    CHECK_EQ(Packed.In, Round);
    CHECK_EQ(Packed.Out, Round + 1);
  }
  CHECK_EQ(Packed.Gap, 2);
  CHECK_EQ(Packed.Both, 4 + 29 * 30 / 2);
}

CASE(EveryTeamSeesAndWritesSmallItems) {
  static const int TripCounts[] = {1, 1000, 300000, 5000000};
  for (int Index = 0; Index < COUNT(TripCounts); ++Index) {
    const int N = TripCounts[Index];
    int Key[40] = {[39] = N}, Wrong = 0, Ends[2] = {0};
    CONTEXT("%d trips", N);
#pragma omp target teams distribute parallel for map(to : Key) map(Wrong, Ends)
    for (int I = 0; I < N; ++I) {
      if (Key[39] != N)
        Wrong = 1;
      if (I == 0)
        Ends[0] = 1;
      if (I == N - 1)
        Ends[1] = 1;
    }
    CHECK_EQ(Wrong, 0);
    CHECK_EQ(Ends[0] + Ends[1], 2);
  }
}

CASE(ReadOnlyMemoryIsNeverWritten) {
  static const int Table[1 << 19] = {[5] = 5};
  for (int Round = 0; Round < 5; ++Round) {
    int Value = 0;
#pragma omp target map(to : Table) map(from : Value)
    Value = Table[Round + 1];
    CHECK_EQ(Value, Round == 4 ? 5 : 0);
  }
}

typedef struct {
  int Count;
  int *Data;
} Row;
#pragma omp declare mapper(Row R) map(R, R.Data[0 : R.Count])

enum { Rows = 5000 };
static Row Matrix[Rows];

static void makeRows(void) {
  for (int I = 0; I < Rows; ++I) {
    Matrix[I] = (Row){1 + I % 50, calloc(2 + I % 50, sizeof(int))};
    Matrix[I].Data[I % 50] = I;
  }
}

CASE(DeepCopyOfManyRows) {
  makeRows();
  for (int Round = 0; Round < 3; ++Round) {
#pragma omp target teams distribute parallel for map(Matrix[0 : Rows])
    for (int I = 0; I < Rows; ++I)
      ++Matrix[I].Data[Matrix[I].Count - 1];
  }
  CHECK_EACH(Rows, Matrix[I].Data[I % 50], I + 3);
  CHECK_EACH(Rows, Matrix[I].Data[I % 50 + 1], 0);
  CHECK_EACH(Rows, isPresent(Matrix[I].Data) || isPresent(&Matrix[I]), 0);
}

CASE(OneRowOutlivesItsDeepCopy) {
  makeRows();
  int *Kept = Matrix[77].Data;
#pragma omp target data map(to : Matrix[0 : Rows])
  {
#pragma omp target enter data map(alloc : Kept[0 : 28])
  }
  makeRows();
#pragma omp target teams distribute parallel for map(Matrix[0 : Rows])
  for (int I = 0; I < Rows; ++I)
    memset(Matrix[I].Data, -1, Matrix[I].Count * sizeof(int));
  Kept[27] = 0;
#pragma omp target exit data map(from : Kept[0 : 28])
  CHECK_EQ(Kept[27], 77);
}
