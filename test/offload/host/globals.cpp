// declare target variables, and what C++ adds to mapping.
// BUILD: %cxx %s -o %t
// RUN: %t
#include "check.h"

#pragma omp declare target
int Initialised = 42, Table[4] = {1, 2, 3, 4}, *Pointer;
static int Internal = 5;
const int Constant[2] = {8, 9};

int Built;
struct Tracer {
  int Order, OnHost;
  Tracer() : Order(++Built), OnHost(omp_is_initial_device()) {}
};
Tracer First, Second;
#pragma omp end declare target

int Linked[100];
#pragma omp declare target link(Linked)
static void incrementLinked() { ++Linked[7]; }

CASE(DeviceHasItsOwnInitialisedCopy) {
  Initialised = Internal = 0;
  int Sum = 0;
#pragma omp target map(Sum, Initialised)
  Sum = Initialised++ + Internal + Constant[1];
  CHECK_EQ(Sum, 56);
  CHECK_EQ(Initialised, 0);
#pragma omp target update from(Initialised)
  CHECK_EQ(Initialised, 43);
}

CASE(GlobalsCannotBeUnmapped) {
#pragma omp target exit data map(delete : Table)
  CHECK(isPresent(Table));
  Table[1] = 20, Table[2] = 30;
#pragma omp target map(always, tofrom : Table[2 : 2])
  Table[3] = Table[1] + Table[2];
  CHECK_EQ(Table[3], 32);
}

static void storeThroughPointer() { Pointer[2] = 2; }

CASE(GlobalPointerIsAttached) {
  int Data[4] = {0};
  Pointer = Data;
#pragma omp target enter data map(to : Pointer[0 : 4])
#pragma omp target
  storeThroughPointer();
  CHECK_EQ(Data[2], 0);
#pragma omp target exit data map(from : Pointer[0 : 4])
  CHECK_EQ(Data[2], 2);
  CHECK(Pointer == Data && !isPresent(Data));
}

CASE(LinkVariableIsMappedOnDemand) {
  for (int Round = 1; Round <= 3; ++Round) {
    CHECK(!isPresent(Linked));
#pragma omp target data map(Linked)
    {
#pragma omp target
      incrementLinked();
      CHECK_EQ(Linked[7], 2 * Round - 2);
    }
#pragma omp target map(Linked)
    incrementLinked();
    CHECK_EQ(Linked[7], 2 * Round);
  }
}

CASE(DeviceConstructorsRunOnceInOrder) {
  int Orders = 0, Count = 0, OnHost = 1;
#pragma omp target map(Orders, Count, OnHost)
  Orders = 10 * First.Order + Second.Order, Count = Built, OnHost = First.OnHost;
  CHECK_EQ(Orders, 12);
  CHECK_EQ(Count, 2);
  CHECK_EQ(OnHost, 0);
}

template <typename Body> static void onDevice(int Count, Body Run) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < Count; ++I)
    Run(I);
}

CASE(LambdaCapturesAreTranslated) {
  int Storage[50] = {0}, *Data = Storage, Scale = 3, Offset = 7;
#pragma omp target data map(Data[0 : 50]) map(to : Offset)
  {
    Offset = -1;
    onDevice(50, [Data, Scale, &Offset](int I) { Data[I] = Scale * I + Offset; });
    CHECK_EQ(Storage[1], 0);
  }
  CHECK_EACH(50, Storage[I], 3 * I + 7);
}

struct Grid {
  int Count = 20, Scale = 2, *Cells;

  void fill() {
#pragma omp target teams distribute parallel for map(from : Cells[0 : Count])
    for (int I = 0; I < Count; ++I)
      Cells[I] = Scale * I;
  }

  void rescale() {
#pragma omp target data map(this[0 : 1])
    onDevice(1, [this](int) { Scale = 5; });
  }
};

CASE(MembersOfThis) {
  int Cells[20];
  Grid G;
  G.Cells = Cells;
  G.rescale();
  G.fill();
  CHECK_EACH(20, Cells[I], 5 * I);
  CHECK(G.Cells == Cells && !isPresent(&G) && !isPresent(&G.Cells) && !isPresent(Cells));
}

CASE(References) {
  int Scalar = 1, Array[3] = {0}, *Data = Array;
  int &ScalarName = Scalar, *&DataName = Data;
#pragma omp target map(ScalarName, DataName[0 : 3])
  DataName[2] = ++ScalarName;
  CHECK_EQ(Scalar, 2);
  CHECK_EQ(Array[2], 2);
  CHECK(Data == Array && !isPresent(Array));
}
