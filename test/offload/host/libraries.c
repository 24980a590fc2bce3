// Libraries with device code of their own, opened and closed at run time.
// BUILD: %cc -shared -fPIC -DSTART=100 %S/Inputs/library.c -o first.so
// BUILD: %cc -shared -fPIC -DSTART=200 %S/Inputs/library.c -o second.so
// BUILD: %cc %s -o %t
// RUN: %t OpenedAgain
// RUN: %t
#include "check.h"
#include <dlfcn.h>

static void *load(const char *Path) {
  void *Library = dlopen(Path, RTLD_NOW);
  if (!Library)
    fprintf(stderr, "%s\n", dlerror()), exit(1);
  return Library;
}

static int countCall(void *Library) { return ((int (*)(void))dlsym(Library, "countCall"))(); }

CASE(OpenedAgain) {
  for (int Round = 0; Round < 3; ++Round) {
    void *Library = load("./first.so"), *Global = dlsym(Library, "Calls");
    CHECK_EQ(countCall(Library), 101);
    CHECK_EQ(countCall(Library), 102);
    CHECK(isPresent(Global));
    dlclose(Library);
    CHECK(!isPresent(Global));
  }
}

CASE(TwoWithTheSameNames) {
  void *First = load("./first.so"), *Second = load("./second.so");
  CHECK_EQ(countCall(First), 101);
  CHECK_EQ(countCall(Second), 201);
  dlclose(First);
  CHECK_EQ(countCall(Second), 202);
  dlclose(Second);
}

CASE(AnotherTakesTheAddressOfAClosedOne) {
  for (int Round = 0; Round < 4; ++Round) {
    void *Library = load(Round % 2 ? "./second.so" : "./first.so");
    CHECK_EQ(countCall(Library), Round % 2 ? 201 : 101);
    dlclose(Library);
  }
}

CASE(ClosedUnusedWhileDataIsMapped) {
  int Value = 1;
#pragma omp target data map(Value)
  {
    dlclose(load("./first.so"));
#pragma omp target map(Value)
    ++Value;
    CHECK_EQ(Value, 1);
  }
  CHECK_EQ(Value, 2);
}

CASE(OpenedWhileAnotherThreadLaunches) {
  int Launches = 0;
#pragma omp parallel sections num_threads(2)
  {
    OpenedAgain();
#pragma omp section
    for (int I = 0; I < 100; ++I) {
#pragma omp target map(Launches)
      ++Launches;
    }
  }
  CHECK_EQ(Launches, 100);
}
