#include "library.h"

#pragma omp begin declare target
double Data[8];
#pragma omp end declare target

template <class Real> struct Scale {
  void operator()(int I) const { Data[I] *= Factor; }
  Real Factor;
};

struct Twice {
  void operator()(int I) const { Data[I] += 1; }
};

int main() {
  layer::forAll("fill", [](int I) { Data[I] = I; }); // AT lambda
  layer::forAll(nullptr, Scale<float>{2});           // AT functor
  layer::forAll("one", Twice());
  layer::forAll("other", Twice());
}
