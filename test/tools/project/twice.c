int twice(int Value) { return 2 * Value; }
#pragma omp declare target(twice)
