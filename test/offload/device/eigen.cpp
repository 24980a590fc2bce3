// Eigen needs no flag, and lays out its types as on the host, whose vectors may be wider.
// REQUIRES: O3
// BUILD: %cxx -isystem /usr/include/eigen3 -mavx -Wno-openmp-mapping %s -o %t
// RUN: %t
#include "check.h"

#include <Eigen/Core>

struct Body {
  char Kind;
  Eigen::Vector4d Place;
};

CASE(ProductWithAMappedVector) {
  Body Given{1, {1, 2, 3, 4}};
  double Sum = 0;
#pragma omp target map(to : Given) map(Sum)
  Sum = (Eigen::Matrix4d::Constant(2) * Given.Place).sum();
  CHECK_EQ(Sum, 80);
}
