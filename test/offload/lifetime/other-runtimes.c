// `nowait` works where Ferry comes in through dlopen and threads end, as in Python; and where
// libomp has another name, as MKL's has.
// REQUIRES: cpu && !address-sanitizer && !thread-sanitizer
// BUILD: %cc -shared -fPIC %s -o sum.so
// BUILD: sed 's/libomp\.so\.5/libomq.so.5/' $(ldd sum.so | awk '/libomp.so/ {print $3}') >libomq.so.5
// BUILD: %cc %s -Wl,--no-as-needed ./libomq.so.5 -o %t
// RUN: python3 %S/Inputs/threads.py ./sum.so
// RUN: LD_LIBRARY_PATH=. timeout 60 %t
#include <omp.h>

int sum(int Count) {
  int Sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : Sum) nowait
  for (int I = 0; I < Count; ++I)
    Sum += I + omp_is_initial_device();
#pragma omp taskwait
  return Sum;
}

int main(void) {
  int Got = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
#pragma omp task shared(Got)
  Got = sum(100);
  return Got != 4950;
}
