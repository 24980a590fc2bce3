// A library for a scene to open and close. Its image has a variable to construct and to destroy.
struct Counter {
  Counter() : Value(40) {}
  ~Counter() { Value = 0; }
  int Value;
};

#pragma omp declare target
static Counter Count;
#pragma omp end declare target

extern "C" int addToCount(int Amount) {
#pragma omp target map(Amount)
  Amount += Count.Value;
  return Amount;
}
