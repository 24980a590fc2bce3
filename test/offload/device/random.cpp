// <random> gives the host's numbers.
// BUILD: %cxx %s -o %t
// RUN: %t
#include "check.h"

#include <random>

static double draw(unsigned Seed) {
  std::minstd_rand Engine(Seed);
  const double Uniform = std::uniform_real_distribution<double>(1, 2)(Engine);
  const float Normal = std::normal_distribution<float>()(Engine);
  return Uniform + Normal + std::exponential_distribution<double>(3)(Engine);
}

CASE(Distributions) {
  double Got[8];
#pragma omp target teams distribute parallel for map(from : Got)
  for (int I = 0; I < 8; ++I)
    Got[I] = draw(1000 * I + 1);
  for (int I = 0; I < 8; ++I)
    CHECK_NEAR(Got[I], draw(1000 * I + 1), 1e-5);
}
