// One region indexes a local, and for the other Ferry allocates.

void histogram(const int *Keys, int *Most, int Rows) {
#pragma omp target teams distribute parallel for
  for (int Row = 0; Row < Rows; ++Row) {
    int Counts[64] = {0};
    for (int I = 0; I < Rows; ++I)
      Most[Row] = ++Counts[Keys[I] % 64];
  }
}

void share(double *Out) {
#pragma omp target teams
  {
    double Large[20000];
#pragma omp parallel for
    for (int I = 0; I < 20000; ++I)
      Large[I] = Out[I];
    Out[0] = Large[(int)Out[1]];
  }
}
