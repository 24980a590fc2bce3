#pragma omp declare target
int twice(int Number) { return 2 * Number; }
#pragma omp end declare target

void negate(float *Numbers, int Count) {
#pragma omp target teams distribute parallel for map(Numbers[0 : Count])
  for (int I = 0; I < Count; ++I)
    Numbers[I] = -Numbers[I];
}
