#pragma omp begin declare target
int missing(int);
extern int Absent;
#pragma omp end declare target

int main() {
  int Value = 0;
#pragma omp target map(Value)
  Value = missing(Absent);
  return Value;
}
