// malloc and free in device code.
// RUN: %t
#include "check.h"

static void paint(unsigned char *Block, long Size, int Colour) {
  for (long I = 0; I < Size; I += 1 + Size / 64)
    Block[I] = Colour;
  Block[Size - 1] = Colour;
}

static int isPainted(const unsigned char *Block, long Size, unsigned char Colour) {
  for (long I = 0; I < Size; I += 1 + Size / 64)
    if (Block[I] != Colour)
      return 0;
  return Block[Size - 1] == Colour;
}

static long sizeOf(int Index) { return 1 + Index * 37L % (Index % 100 ? 300 : 20000); }

CASE(BlocksOutliveTheirKernelAndThread) {
  enum { N = 5000 };
  static unsigned char *Blocks[N];
  int Null = 0, Misaligned = 0, Damaged = 0;
#pragma omp target data map(alloc : Blocks)
  for (int Round = 0; Round < 3; ++Round) {
#pragma omp target teams distribute parallel for reduction(+ : Null, Misaligned)
    for (int I = 0; I < N; ++I) {
      Blocks[I] = malloc(sizeOf(I));
      Null += !Blocks[I], Misaligned += (long)Blocks[I] % 16 != 0;
      if (Blocks[I])
        paint(Blocks[I], sizeOf(I), I);
    }
#pragma omp target teams distribute parallel for reduction(+ : Damaged)
    for (int I = N - 1; I >= 0; --I) {
      Damaged += Blocks[I] && !isPainted(Blocks[I], sizeOf(I), I);
      free(Blocks[I]);
    }
  }
  CHECK_EQ(Null, 0);
  CHECK_EQ(Misaligned, 0);
  CHECK_EQ(Damaged, 0);
}

CASE(DivergentThreadsAllocateAndFree) {
  int Bad = 0;
#pragma omp target teams distribute parallel for num_teams(40) reduction(+ : Bad)
  for (int I = 0; I < 50000; ++I) {
    unsigned char *First = malloc(sizeOf(I)), *Second = I % 3 ? malloc(24) : NULL;
    if (!First || (I % 3 && !Second)) {
      ++Bad;
      continue;
    }
    paint(First, sizeOf(I), I);
    if (Second)
      paint(Second, 24, ~I);
    Bad += !isPainted(First, sizeOf(I), I);
    free(First);
    Bad += Second && !isPainted(Second, 24, ~I);
    free(Second);
  }
  CHECK_EQ(Bad, 0);
}

CASE(SizesAroundEveryPowerOfTwo) {
  enum { Powers = 21 };
  int Good[3 * Powers] = {0};
#pragma omp target map(Good)
  for (int Power = 1; Power <= Powers; ++Power) {
    unsigned char *Blocks[3];
    for (int I = 0; I < 3; ++I)
      if ((Blocks[I] = malloc((1L << Power) + I - 1)))
        paint(Blocks[I], (1L << Power) + I - 1, I);
    for (int I = 0; I < 3; ++I) {
      Good[3 * Power - 3 + I] = Blocks[I] && isPainted(Blocks[I], (1L << Power) + I - 1, I);
      free(Blocks[I]);
    }
  }
  CHECK_EACH(3 * Powers, Good[I], 1);
}

CASE(MainThreadsBlockIsSeenByWorkers) {
  int Sums[50] = {0};
#pragma omp target teams distribute map(Sums)
  for (int Team = 0; Team < 50; ++Team) {
    int *Row = malloc(100 * sizeof *Row);
#pragma omp parallel for
    for (int I = 0; I < 100; ++I)
      Row[I] = Team;
    for (int I = 0; I < 100; ++I)
      Sums[Team] += Row[I];
    free(Row);
  }
  CHECK_EACH(50, Sums[I], 100 * I);
}

CASE(ImpossibleSizesGiveNull) {
  size_t Sizes[] = {1UL << 50, ~0UL, ~0UL - 20};
  void *Blocks[COUNT(Sizes)];
#pragma omp target map(from : Blocks)
  for (int I = 0; I < COUNT(Sizes); ++I)
    Blocks[I] = malloc(Sizes[I]);
  CHECK_EACH(COUNT(Sizes), Blocks[I] == NULL, 1);
}

#ifdef TEST_GPU // The CPU device's heap is the process's.
/// Allocates until nothing is left, then frees it all.
static long countBlocks(long Size) {
  long Count = 0;
#pragma omp target map(Count)
  {
    void **List = NULL;
    for (void **Block; (Block = malloc(Size)); List = Block)
      *Block = List, ++Count;
    for (void **Next; List; List = Next)
      Next = *List, free(List);
  }
  return Count;
}

CASE(ExhaustedHeapGivesNullAndRecovers) {
  const long First = countBlocks(1 << 20);
  CHECK(First >= 1024);
  CHECK_EQ(countBlocks(1 << 20), First);
}
#endif
