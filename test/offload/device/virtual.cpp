// Virtual calls on objects that the host constructed and mapped.
// BUILD: %cxx %s -o %t
// RUN: %t
#include "check.h"

#pragma clang diagnostic ignored "-Wopenmp-mapping"

#pragma omp begin declare target
struct Shape {
  virtual ~Shape() = default;
  virtual int area() const = 0;
  virtual int corners() const { return 0; }
};

struct Square : Shape {
  int area() const override { return Side * Side; }
  int corners() const override { return 4; }
  int Side = 5;
};

struct Heavy {
  virtual int weight() const { return -1; }
  int Density = 3;
};

struct Plate : Square, Heavy {
  int weight() const override { return Density * area(); }
};

struct Coin : virtual Shape, virtual Heavy {
  int area() const override { return 3 * Radius * Radius; }
  int weight() const override { return Density + Radius; }
  int Radius = 2;
};

template <int Area> struct Fixed : Shape {
  int area() const override { return Area; }
};

namespace {
struct Hidden : Shape {
  int area() const override { return 77; }
};
} // namespace
#pragma omp end declare target

struct Mixed {
  virtual void print() const { printf("%Lf\n", strtold("1", nullptr)); }
  virtual int value() const;
};
int Mixed::value() const { return 11; }
#pragma omp declare target to(Mixed::value)

/// The kernel sees only the base, so that the compiler cannot name the function.
template <class Base, class Object> int callOnDevice(Object Mapped, int (Base::*Member)() const) {
  const Base *Seen = &Mapped;
  int Result = 0;
#pragma omp target data map(to : Mapped)
#pragma omp target map(Result) map(to : Member)
  Result = (Seen->*Member)();
  return Result;
}

CASE(EachObjectGetsItsOwnFunction) {
  struct {
    Square First;
    Fixed<9> Second;
    Hidden Third;
  } All;
  const Shape *A = &All.First, *B = &All.Second, *C = &All.Third;
  int Areas[3] = {0}, Corners[3] = {0};
#pragma omp target data map(to : All)
#pragma omp target teams distribute parallel for map(Areas, Corners)
  for (int I = 0; I < 3; ++I) {
    const Shape *Each = I == 0 ? A : I == 1 ? B : C;
    Areas[I] = Each->area();
    Corners[I] = Each->corners();
  }
  CHECK_EACH(3, Areas[I], I == 0 ? 25 : I == 1 ? 9 : 77);
  CHECK_EACH(3, Corners[I], I == 0 ? 4 : 0);
}

CASE(SecondBasesAndVirtualBasesWork) {
  CHECK_EQ(callOnDevice(Plate(), &Heavy::weight), 75);
  CHECK_EQ(callOnDevice(Coin(), &Heavy::weight), 5);
  CHECK_EQ(callOnDevice(Coin(), &Shape::area), 12);
}

CASE(AClassMayHaveFunctionsForTheHostAlone) { CHECK_EQ(callOnDevice(Mixed(), &Mixed::value), 11); }

CASE(AnObjectStillWorksOnTheHostAfterItReturns) {
  Square Object;
  Square *Seen = &Object;
#pragma omp target map(Seen[0 : 1])
  Seen->Side = Seen->corners();
  CHECK_EQ(static_cast<Shape *volatile>(Seen)->area(), 16);
}

CASE(ObjectsOfTheDeviceStayAsTheyAre) {
  int Result = (int)atRunTime(1);
#pragma omp target map(Result)
  {
    Coin Round;
    Plate Flat;
    const Heavy *volatile Chosen = Result ? static_cast<Heavy *>(&Round) : &Flat;
    Result = Chosen->weight();
  }
  CHECK_EQ(Result, 5);
}
