// One region for all loops, as portability layers have.
#ifndef FERRY_TEST_REPORT_LIBRARY_H
#define FERRY_TEST_REPORT_LIBRARY_H

namespace layer {

struct Flat {};

template <class Body, class Policy> struct Loop {
  void run() const {
    const Body Own = Work;
#pragma omp target teams distribute parallel for firstprivate(Own)
    for (int I = 0; I < 8; ++I)
      Own(I);
  }
  Body Work;
};

template <class Body> void forAll(const char *Label, Body Work) {
  if (Label)
    Loop<Body, Flat>{Work}.run();
  else
    forAll("", Work);
}

} // namespace layer

#endif // FERRY_TEST_REPORT_LIBRARY_H
