// The C++ library's containers in device code, on the device heap.
// BUILD: %cxx -std=c++17 %s -o %t
// RUN: %t
#include "check.h"
#include <array>
#include <cstdint>
#include <numeric>
#include <vector>

enum { N = 200 };

CASE(EachThreadGrowsAVector) {
  long Sums[N];
#pragma omp target teams distribute parallel for map(from : Sums)
  for (int I = 0; I < N; ++I) {
    std::vector<long> Numbers;
    for (int J = 0; J <= I; ++J)
      Numbers.push_back(J);
    Sums[I] = std::accumulate(Numbers.begin(), Numbers.end(), Numbers.at(I));
  }
  CHECK_EACH(N, Sums[I], I * (I + 3) / 2);
}

CASE(CheckedAccessToAMappedArray) {
  std::array<int, N> Squares{};
  const int Count = static_cast<int>(atRunTime(N));
#pragma omp target teams distribute parallel for map(Squares)
  for (int I = 0; I < Count; ++I)
    Squares.at(I) = I * I;
  CHECK_EACH(N, Squares[I], I * I);
}

struct alignas(256) Wide {
  int Value = 7;
};

CASE(OverAlignedObjects) {
  int Offsets[N], Values[N];
#pragma omp target teams distribute parallel for map(from : Offsets, Values)
  for (int I = 0; I < N; ++I) {
    Wide *volatile One = new Wide, *volatile Several = new Wide[2];
    Offsets[I] = (reinterpret_cast<uintptr_t>(One) | reinterpret_cast<uintptr_t>(Several)) % 256;
    One->Value = I;
    Values[I] = One->Value + Several[1].Value;
    delete One;
    delete[] Several;
  }
  CHECK_EACH(N, Offsets[I], 0);
  CHECK_EACH(N, Values[I], I + 7);
}
