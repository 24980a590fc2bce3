// Regions of several kinds that share variables and functions, with constructors and recursion.
#include <cstdio>

#pragma omp begin declare target
struct Counter {
  Counter() { std::printf("constructed\n"); }
  int Value = 7;
};
Counter Shared;
[[gnu::noinline]] static int fibonacci(int N) {
  static int Calls;
  return N < 2 ? ++Calls : fibonacci(N - 1) + fibonacci(N - 2);
}
#pragma omp end declare target

int main(int Count, char **) {
  double Table[100] = {};
  double Sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : Sum)
  for (int I = 0; I < 100; ++I)
    Sum += Table[I] + fibonacci(Count);

#pragma omp target map(to : Table)
  Shared.Value += fibonacci(Table[0]);

#pragma omp target teams
  {
    int Arrived = 0;
#pragma omp parallel
#pragma omp atomic
    ++Arrived;
    while (Shared.Value < Arrived)
      Shared.Value *= 2;
  }
}
