// Kernels with sequential code around their parallel regions.
// RUN: %t
#include "check.h"

enum { Teams = 7, Width = 40, Size = Teams * Width };

CASE(SequentialCodeRunsOnce) {
  int Runs = 0, TeamRuns[Teams] = {0};
#pragma omp target map(Runs)
  add(&Runs, 1);
  CHECK_EQ(Runs, 1);
#pragma omp target teams num_teams(Teams) map(TeamRuns)
  add(&TeamRuns[omp_get_team_num()], 1);
  CHECK_EACH(Teams, TeamRuns[I], 1);
}

CASE(RegionsSeeEachOthersWrites) {
  int Out[Size] = {0}, Between[Teams] = {0};
#pragma omp target teams distribute num_teams(Teams) map(Out, Between)
  for (int Team = 0; Team < Teams; ++Team) {
    int Row[Width], Offset = 100 * Team;
#pragma omp parallel for
    for (int I = 0; I < Width; ++I)
      Row[I] = Offset + I;
    add(&Between[Team], Row[Width - 1]);
    Offset = 5;
#pragma omp parallel for
    for (int I = 0; I < Width; ++I)
      Out[Team * Width + I] = Row[Width - 1 - I] + Offset;
  }
  CHECK_EACH(Teams, Between[I], 100 * I + Width - 1);
  CHECK_EACH(Size, Out[I], 100 * (I / Width) + Width - 1 - I % Width + 5);
}

CASE(RegionsInLoopsAndBranches) {
  int Out[Size] = {0};
#pragma omp target teams distribute map(Out)
  for (int Team = 0; Team < Teams; ++Team) {
    for (int Round = 0; Round < Team; ++Round) {
      if (Round % 2) {
#pragma omp parallel for num_threads(3)
        for (int I = 0; I < Width; ++I)
          Out[Team * Width + I] += 100;
      } else {
#pragma omp parallel for
        for (int I = 0; I < Width; ++I)
          Out[Team * Width + I] += 1;
      }
    }
  }
  CHECK_EACH(Size, Out[I], I / Width / 2 * 100 + (I / Width + 1) / 2);
}

CASE(WorkersDecideWhenTheLoopEnds) {
  int Rounds = 0;
#pragma omp target map(Rounds)
  for (int Done = 0; !Done; ++Rounds) {
#pragma omp parallel
    if (omp_get_thread_num() == omp_get_num_threads() - 1 && Rounds == 49)
      Done = 1;
  }
  CHECK_EQ(Rounds, 50);
}

CASE(DataSharingClauses) {
  int Shared = 0, Private = 0, First = 0, Last = 0, Threads = 0, Wrong = 0;
#pragma omp target map(Shared, Private, First, Last, Threads, Wrong)
  {
    int S = 0, P = 11, F = 22, L = 33, Array[5] = {1, 2, 3, 4, 5};
#pragma omp parallel shared(S) private(P) firstprivate(F, Array)
    {
      P = omp_get_thread_num();
      F += P;
      Array[4] += P;
      add(&S, 1);
#pragma omp for lastprivate(L)
      for (int I = 0; I < 77; ++I)
        L = 2 * I;
      add(&Wrong, F != 22 + omp_get_thread_num() || Array[4] != 5 + P || L != 152);
      if (P == 0)
        Threads = omp_get_num_threads();
    }
    Shared = S, Private = P, First = F + Array[4], Last = L;
  }
  CHECK_EQ(Shared, Threads);
  CHECK_EQ(Private, 11);
  CHECK_EQ(First, 27);
  CHECK_EQ(Last, 152);
  CHECK_EQ(Wrong, 0);
}

CASE(ManyCapturedVariables) {
#define EIGHT(Do, P) Do(P##0) Do(P##1) Do(P##2) Do(P##3) Do(P##4) Do(P##5) Do(P##6) Do(P##7)
#define ALL(Do) EIGHT(Do, A) EIGHT(Do, B) EIGHT(Do, C) EIGHT(Do, D) EIGHT(Do, E)
#define DECLARE(Name) int Name = ++Next;
#define SUM(Name) +Name
  int Out[Width] = {0};
#pragma omp target map(Out)
  {
    int Next = 0;
    ALL(DECLARE)
#pragma omp parallel for
    for (int I = 0; I < Width; ++I)
      Out[I] = I ALL(SUM);
  }
  CHECK_EACH(Width, Out[I], I + 40 * 41 / 2);
}

CASE(SharedLocalLargerThanSharedMemory) {
  enum { Large = 20000 };
  long Sums[Teams] = {0};
#pragma omp target teams distribute map(Sums)
  for (int Team = 0; Team < Teams; ++Team) {
    int Local[Large];
#pragma omp parallel for
    for (int I = 0; I < Large; ++I)
      Local[I] = I + Team;
    for (int I = 0; I < Large; I += 100)
      Sums[Team] += Local[I];
  }
  CHECK_EACH(Teams, Sums[I], 100 * 199 * 200 / 2 + 200 * I);
}

CASE(SharedLocalsInManyTeams) {
  enum { Many = 3000 };
  static int Sums[Many];
#pragma omp target teams distribute map(from : Sums)
  for (int Team = 0; Team < Many; ++Team) {
    double Local[300];
#pragma omp parallel for num_threads(4)
    for (int I = 0; I < 300; ++I)
      Local[I] = Team + I;
    Sums[Team] = Local[0] + Local[299];
  }
  CHECK_EACH(Many, Sums[I], 2 * I + 299);
}

CASE(SharedLocalsAreAligned) {
  int Misaligned = 0;
#pragma omp target map(Misaligned)
  {
    char Byte = 1;
    double Double = 2;
    short Short = 3;
    long Long = 4;
#pragma omp parallel
    add(&Misaligned, (long)&Double % 8 || (long)&Long % 8 || Byte + Double + Short + Long != 10);
  }
  CHECK_EQ(Misaligned, 0);
}

CASE(TeamsPrivatesAreSharedByTheTeam) {
  int Out[Teams] = {0}, Base = 9, Scratch = 0, Table[3] = {1, 2, 3};
#pragma omp target teams num_teams(Teams) firstprivate(Base, Table) private(Scratch) map(Out)
  {
#pragma omp parallel
    {
#pragma omp single
      Scratch = omp_get_team_num(), Base += Scratch, Table[2] += Scratch;
      if (omp_get_thread_num() == omp_get_num_threads() - 1)
        Out[omp_get_team_num()] = Base + Scratch + Table[2];
    }
  }
  CHECK_EACH(Teams, Out[I], 12 + 3 * I);
  CHECK_EQ(Base + Table[2], 12);
}

CASE(FalseIfClauseGivesOneThread) {
  for (int Parallel = 0; Parallel < 2; ++Parallel) {
    CONTEXT("if(%d)", Parallel);
    int Hits[Size] = {0}, Widest = 0, Entries = 0;
#pragma omp target teams distribute parallel for if (parallel : Parallel) map(Hits, Widest)
    for (int I = 0; I < Size; ++I) {
      add(&Hits[I], 1);
      __atomic_fetch_max(&Widest, omp_get_num_threads(), __ATOMIC_RELAXED);
    }
    CHECK_EACH(Size, Hits[I], 1);
    CHECK_IN(Widest, 1, Parallel ? 1024 : 1);
#pragma omp target parallel if (parallel : Parallel) num_threads(5) map(Entries)
    add(&Entries, 1);
    CHECK_EQ(Entries, Parallel ? 5 : 1);
#pragma omp target map(Entries)
    {
      Entries = 0;
#pragma omp parallel if (Parallel) num_threads(5)
      {
#pragma omp barrier
        add(&Entries, 1);
      }
    }
    CHECK_EQ(Entries, Parallel ? 5 : 1);
  }
}

CASE(ConstantFalseIfClause) {
  int Hits[Size] = {0}, Sum = 0;
#pragma omp target teams distribute parallel for if (parallel : 0) map(Hits) reduction(+ : Sum)
  for (int I = 0; I < Size; ++I)
    add(&Hits[I], omp_get_num_threads()), Sum += I;
  CHECK_EACH(Size, Hits[I], 1);
  CHECK_EQ(Sum, Size * (Size - 1) / 2);
}

CASE(NestedInSpmdKernel) {
  int Hits[Size] = {0}, Sums[Teams] = {0};
#pragma omp target teams distribute parallel for map(Hits, Sums)
  for (int Row = 0; Row < Teams; ++Row) {
    int Sum = 0;
#pragma omp parallel for reduction(+ : Sum)
    for (int I = 0; I < Width; ++I)
      add(&Hits[Row * Width + I], 1), Sum += Row;
    Sums[Row] = Sum;
  }
  CHECK_EACH(Size, Hits[I], 1);
  CHECK_EACH(Teams, Sums[I], I * Width);
}

CASE(NestedThreeDeepInGenericKernel) {
  int Hits[Size] = {0}, Wrong = 0;
#pragma omp target map(Hits, Wrong)
  {
    add(&Hits[0], 0);
#pragma omp parallel for
    for (int Row = 0; Row < Teams; ++Row) {
      const int Before = omp_get_thread_num();
#pragma omp parallel for schedule(dynamic)
      for (int Half = 0; Half < 2; ++Half) {
#pragma omp parallel
        {
#pragma omp for
          for (int I = Half; I < Width; I += 2)
            add(&Hits[Row * Width + I], 1);
#pragma omp barrier
          add(&Wrong, omp_get_level() != 3);
        }
      }
      add(&Wrong, omp_get_thread_num() != Before || omp_get_level() != 1);
    }
  }
  CHECK_EACH(Size, Hits[I], 1);
  CHECK_EQ(Wrong, 0);
}

CASE(SeveralDistributeLoopsInOneKernel) {
  int A[Size] = {0}, B[Size] = {0}, C[Size] = {0};
#pragma omp target teams num_teams(3) map(A, B, C)
  {
    const int Step = 2;
#pragma omp distribute parallel for
    for (int I = 0; I < Size; ++I)
      add(&A[I], Step);
#pragma omp distribute
    for (int I = 0; I < Size; ++I)
      add(&B[I], 1);
    for (int Round = 0; Round < 3; ++Round) {
#pragma omp distribute parallel for num_threads(5)
      for (int I = Round; I < Size; ++I)
        add(&C[I], 1);
    }
  }
  CHECK_EACH(Size, A[I], 2);
  CHECK_EACH(Size, B[I], 1);
  CHECK_EACH(Size, C[I], I < 2 ? I + 1 : 3);
}
