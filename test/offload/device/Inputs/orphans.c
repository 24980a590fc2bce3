#include <omp.h>

#pragma omp declare target
int OtherUnitCalls;

void otherParallel(int *Hits, int Count) {
  int Amount = 1;
  __atomic_fetch_add(&OtherUnitCalls, 1, __ATOMIC_RELAXED);
#pragma omp parallel for
  for (int I = 0; I < Count; ++I)
    __atomic_fetch_add(&Hits[I], Amount, __ATOMIC_RELAXED);
}

void otherFor(int *Hits, int Count) {
#pragma omp for schedule(dynamic, 3)
  for (int I = 0; I < Count; ++I)
    __atomic_fetch_add(&Hits[I], 1, __ATOMIC_RELAXED);
}

void otherBarrier(void) {
#pragma omp barrier
}

int otherSum(int Count) {
  int Sum = 0;
#pragma omp parallel for reduction(+ : Sum)
  for (int I = 0; I < Count; ++I)
    Sum += I;
  return Sum;
}

int otherPlace(void) {
  return omp_get_level() * 100000000 + omp_get_num_threads() * 10000 + omp_get_thread_num();
}

void otherCritical(int *Counter) {
#pragma omp critical(across)
  ++*Counter;
}

void otherCallsBack(void (*Function)(int *, int), int *Hits, int Count) { Function(Hits, Count); }
#pragma omp end declare target

int otherKernel(int Count) {
  int Sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : Sum)
  for (int I = 0; I < Count; ++I)
    Sum += I;
  return Sum;
}
