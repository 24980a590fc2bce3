// Reductions and copyprivate of what is no plain scalar.
// BUILD: %cxx %s -o %t
// RUN: %t
#include "check.h"

#include <initializer_list>

enum { N = 600 };

struct Pair {
  double Wide;
  char Narrow;
};
#pragma omp declare reduction(+ : Pair : omp_out.Wide += omp_in.Wide,                              \
                                  omp_out.Narrow ^= omp_in.Narrow) initializer(omp_priv = Pair{})

CASE(MixedSizes) {
  short Small = 0;
  Pair Both{};
  unsigned char Bytes[3] = {};
#pragma omp target teams distribute parallel for reduction(+ : Small, Both, Bytes) num_teams(5)
  for (int I = 0; I < N; ++I)
    ++Small, Both.Wide += I, Both.Narrow ^= I == 7, ++Bytes[I % 3];
  CHECK_EQ(Small, N);
  CHECK_EQ(Both.Wide, N * (N - 1) / 2);
  CHECK_EQ(Both.Narrow, 1);
  CHECK_EACH(3, Bytes[I], N / 3);
}

struct Inline {
  int Room[4] = {}, *Data = Room;
  Inline() {}
  Inline(const Inline &Other) { *this = Other; }
  Inline &operator=(const Inline &Other) { return Data[0] = Other.Data[0], *this; }
};
#pragma omp declare reduction(+ : Inline : omp_out.Data[0] += omp_in.Data[0])

CASE(ObjectsThatPointIntoThemselves) {
  int Sum = 0, Copies = 0;
#pragma omp target map(Sum, Copies)
  {
    Inline Total;
#pragma omp parallel num_threads(40)
    {
#pragma omp for reduction(+ : Total)
      for (int I = 0; I < N; ++I)
        Total.Data[0] += 2;
      Inline Own;
#pragma omp single copyprivate(Own)
      Own.Data[0] = 1;
      add(&Copies, Own.Data[0] - 1 + (Own.Data != Own.Room));
    }
    Sum = Total.Data[0];
  }
  CHECK_EQ(Sum, 2 * N);
  CHECK_EQ(Copies, 0);
}

CASE(SectionsOfRunTimeLength) {
  for (int Length : {3, 300}) {
    int Sums[301] = {}, Most[301] = {}, *Data = Sums;
#pragma omp target teams distribute parallel for reduction(+ : Data[1 : Length])                   \
    reduction(max : Most[ : Length]) map(Data[ : 301], Most) num_teams(2) thread_limit(32)
    for (int I = 0; I < N; ++I)
      ++Data[1 + I % Length], Most[I % Length] = Most[I % Length] > I ? Most[I % Length] : I;
    CHECK_EQ(Sums[0], 0);
    CHECK_EACH(Length, Sums[1 + I], N / Length);
    CHECK_EACH(Length, Most[I], N - Length + I);
  }
}

CASE(ArraysOfBool) {
  bool Seen[5] = {};
#pragma omp target teams distribute parallel for reduction(|| : Seen)
  for (int I = 0; I < N; ++I)
    Seen[I % 5] = Seen[I % 5] || I == 13;
  CHECK_EACH(5, Seen[I], I == 3);
}

CASE(TypesWithoutAtomics) {
  _Complex double Sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : Sum)
  for (int I = 0; I < N; ++I)
    Sum += 1;
  CHECK_EQ(__real__ Sum, N);
#ifndef TEST_SPIRV
  __int128 Wide = 0;
#pragma omp target parallel for reduction(+ : Wide)
  for (int I = 0; I < N; ++I)
    Wide += __int128{1} << 70;
  CHECK_EQ(static_cast<long>(Wide >> 70), N);
#endif
}

CASE(Scans) {
  int Length = atRunTime(N), Inclusive[N], Exclusive[N], Sum = 5;
#pragma omp target map(Sum, Inclusive, Exclusive)
  {
#pragma omp parallel for reduction(inscan, + : Sum)
    for (int I = 0; I < Length; ++I) {
      Sum += 1;
#pragma omp scan inclusive(Sum)
      Inclusive[I] = Sum;
    }
#pragma omp parallel
#pragma omp for simd reduction(inscan, + : Sum)
    for (int I = 0; I < Length; ++I) {
      Exclusive[I] = Sum;
#pragma omp scan exclusive(Sum)
      Sum += 2;
    }
  }
  CHECK_EACH(N, Inclusive[I], 6 + I);
  CHECK_EACH(N, Exclusive[I], 5 + N + 2 * I);
  CHECK_EQ(Sum, 5 + 3 * N);
}

CASE(ArraysUnderSimd) {
  int Bins[3] = {};
#pragma omp target simd reduction(+ : Bins)
  for (unsigned I = 0; I < N; ++I)
    ++Bins[I / 200];
  CHECK_EACH(3, Bins[I], 200);
}

CASE(SectionsInTasks) {
  int Fixed[32] = {}, Varying[32] = {}, Joined[32] = {}, Length = atRunTime(30);
#pragma omp target parallel map(Fixed, Varying, Joined) num_threads(4)
#pragma omp single
  {
#pragma omp taskloop reduction(+ : Fixed[2 : 30]) num_tasks(9)
    for (int I = 0; I < N; ++I)
      ++Fixed[2 + I % 30];
#pragma omp taskloop simd reduction(+ : Varying[2 : Length]) num_tasks(9)
    for (int I = 0; I < N; ++I)
      ++Varying[2 + I % 30];
#pragma omp taskgroup task_reduction(+ : Joined[2 : Length])
    for (int I = 0; I < N; ++I)
#pragma omp task in_reduction(+ : Joined[2 : Length])
      ++Joined[2 + I % 30];
  }
  CHECK_EACH(32, Fixed[I] + Varying[I] + Joined[I], I < 2 ? 0 : 3 * N / 30);
}

CASE(AsManyTeamsAsWereAskedFor) {
  int Teams = 0;
#pragma omp target teams num_teams(70000) thread_limit(1) reduction(+ : Teams)
  ++Teams;
  CHECK_EQ(Teams, 70000);
}
