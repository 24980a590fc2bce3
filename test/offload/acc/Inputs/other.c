// The other file of routines.c.
int Scale = 1;
#pragma acc declare create(Scale)

int scaled(int Value) { return Value * Scale; }
#pragma acc routine(scaled) seq

#pragma acc routine vector
int sumOf(const int *Values, int Count) {
  int Sum = 0;
#pragma acc loop reduction(+ : Sum)
  for (int I = 0; I < Count; ++I)
    Sum += Values[I];
  return Sum;
}

#pragma acc routine
int elsewhere(void) { return 3; }
