// Clang asks for constants to be copied back like any other data. The host cannot write them.
// BUILD: %cxx -shared -fPIC -DLIBRARY %s -o tables.so
// BUILD: %cxx %s ./tables.so -o %t
// RUN: %t
#ifdef LIBRARY

const int *libraryTable() {
  static const int Table[] = {2, 3, 5, 7};
  return Table;
}

int *libraryVariables() {
  static int Values[] = {1, 1};
  return Values;
}

#else
#include "check.h"

const int *libraryTable();
int *libraryVariables();

static const int Small[] = {10, 20, 30}, Large[1 << 19] = {1, 2, 3};
static int Counts[3] = {1, 1, 1};

CASE(TablesWithoutAClause) {
  // Often enough for a large array to be pinned, were it writable.
  for (int Round = 0; Round < 6; ++Round) {
    const int Index = atRunTime(Round % 3);
#pragma omp target
    Counts[Index] += Small[Index];
#pragma omp target
    Counts[Index] += Large[Index];
  }
  CHECK_EACH(3, Counts[I], 1 + 22 * (I + 1));
}

// The loader writes the address into it, and only then protects it.
static const struct Named {
  const char *Name;
  int Weights[2];
} Stencil = {"five-point", {-4, 1}};

static int weightOf(const Named &Any, int Index) {
  int Weight = 0;
#pragma omp target map(Weight)
  Weight = Any.Weights[Index];
  return Weight;
}

CASE(ConstantThatHoldsAnAddress) { CHECK_EQ(weightOf(Stencil, atRunTime(0)), -4); }

CASE(ConstantsOfALibrary) {
  const int *Primes = libraryTable();
  int *Values = libraryVariables();
#pragma omp target map(Primes[0 : 4], Values[0 : 2])
  Values[1] += Primes[3];
  CHECK_EQ(Values[1], 8);
}

CASE(UpdateAndExit) {
  const int *Table = Small;
  int Values[1] = {0};
#pragma omp target enter data map(to : Table[0 : 3], Values)
#pragma omp target
  Values[0] = Table[2];
#pragma omp target update from(Table[0 : 3], Values)
  CHECK_EQ(Values[0], 30);
#pragma omp target exit data map(from : Table[0 : 3], Values)
  CHECK(!isPresent(Table));
}

#endif
