// Only an optimiser that may unroll loops removes the inner one.
int main(int Count, char **Words) {
  float Values[16] = {Count, Words[0][0]};
#pragma omp target map(Values)
  for (int I = 1; I < 8; ++I)
    Values[I] += __builtin_sqrtf(Values[I - 1]);
  return Values[7] < 0;
}
