// std::complex beside C's functions, with the headers in an order and a dialect that Clang's own
// do not compile in.
// REQUIRES: gpu
// BUILD: %cxx -std=gnu++20 %s -o %t
// RUN: %t
#include <ccomplex>
#include <complex.h>
#undef I

#include "check.h"
#include <complex>

using Complex = std::complex<double>;

CASE(BothKindsOfFunctionRun) {
  Complex Z(3, 4), Mirrored, Root;
  double Size = 0;
#pragma omp target map(Z, Mirrored, Root, Size)
  {
    Mirrored = std::conj(Z);
    const double _Complex Plain = csqrt(__builtin_complex(Z.real(), Z.imag()));
    Root = {creal(Plain), cimag(Plain)};
    Size = cabsf(__builtin_complex(float(Z.real()), float(Z.imag())));
  }
  CHECK(Mirrored == Complex(3, -4));
  CHECK(std::abs(Root - Complex(2, 1)) < 1e-15);
  CHECK_NEAR(Size, 5, 1e-6);
}

#ifndef TEST_SPIRV // docs/intel.md lists these among what its code cannot use.
CASE(LibraryFunctionsAgreeWithTheHost) {
  enum { Functions = 8 };
  const Complex Z(0.5, -1.25);
  auto TryAll = [Z](Complex *Out) {
    const Complex Results[Functions] = {std::abs(Z), std::exp(Z),  std::log(Z),    std::sqrt(Z),
                                        std::sin(Z), std::tanh(Z), std::pow(Z, Z), std::acos(Z)};
    memcpy(Out, Results, sizeof Results);
  };
  Complex Got[Functions], Expected[Functions];
#pragma omp target map(from : Got)
  TryAll(Got);
  TryAll(Expected);
  CHECK_EACH(Functions, std::abs(Got[I] - Expected[I]) < 1e-14, true);
}
#endif
