// Every reduction operator and type, compared with the same loop on the host.
// BUILD: %cc %s -o %t -latomic
// RUN: %t
#include "check.h"

#define MIN(A, B) ((B) < (A) ? (B) : (A))
#define MAX(A, B) ((B) > (A) ? (B) : (A))

// The terms keep every partial result exact, so the order of combining cannot matter.
#define ARITHMETIC(X, I)                                                                           \
  X##Sum += I % 1000 == 7, X##Product *= I % 4001 == 9 ? 2 : 1,                                    \
      X##Min = MIN(X##Min, I == 4321 ? 3 : 50), X##Max = MAX(X##Max, I == 77 ? 99 : 50),           \
      X##All = X##All && I != 19999, X##Any = X##Any || I == 12345
#define BITWISE(X, I)                                                                              \
  X##And &= I == 5000 ? ~4 : ~0, X##Or |= I == 6000 ? 16 : 0, X##Xor ^= (I * 37) >> 3
#define DECLARE(Type, X)                                                                           \
  Type X##Sum = 1, X##Product = 3, X##Min = 60, X##Max = 2, X##All = 1, X##Any = 0, X##And = 127,  \
       X##Or = 1, X##Xor = 5
#define CHECK_ARITHMETIC                                                                           \
  CHECK_EQ(DSum, HSum), CHECK_EQ(DProduct, HProduct), CHECK_EQ(DMin, HMin), CHECK_EQ(DMax, HMax),  \
      CHECK_EQ(DAll, HAll), CHECK_EQ(DAny, HAny)

enum { Trips = 20000 };

// clang-format off
#define ARITHMETIC_CLAUSES                                                                         \
  reduction(+ : DSum) reduction(* : DProduct) reduction(min : DMin) reduction(max : DMax)          \
  reduction(&& : DAll) reduction(|| : DAny)
#define BITWISE_CLAUSES reduction(& : DAnd) reduction(| : DOr) reduction(^ : DXor)
// clang-format on

#define INTEGER(Name, Type)                                                                        \
  CASE(Name) {                                                                                     \
    DECLARE(Type, D);                                                                              \
    DECLARE(Type, H);                                                                              \
    OMP(target teams distribute parallel for ARITHMETIC_CLAUSES BITWISE_CLAUSES)                   \
    for (int I = 0; I < Trips; ++I)                                                                \
      ARITHMETIC(D, I), BITWISE(D, I);                                                             \
    for (int I = 0; I < Trips; ++I)                                                                \
      ARITHMETIC(H, I), BITWISE(H, I);                                                             \
    CHECK_ARITHMETIC, CHECK_EQ(DAnd, HAnd), CHECK_EQ(DOr, HOr), CHECK_EQ(DXor, HXor);              \
  }

#define FLOATING(Name, Type)                                                                       \
  CASE(Name) {                                                                                     \
    DECLARE(Type, D);                                                                              \
    DECLARE(Type, H);                                                                              \
    OMP(target teams distribute parallel for ARITHMETIC_CLAUSES)                                   \
    for (int I = 0; I < Trips; ++I)                                                                \
      ARITHMETIC(D, I);                                                                            \
    for (int I = 0; I < Trips; ++I)                                                                \
      ARITHMETIC(H, I);                                                                            \
    CHECK_ARITHMETIC;                                                                              \
  }

INTEGER(Char, signed char)
INTEGER(UnsignedShort, unsigned short)
INTEGER(Int, int)
INTEGER(UnsignedLong, unsigned long)
FLOATING(Float, float)
FLOATING(Double, double)

CASE(MixedSizes) {
  char Byte = 0;
  double Double = 0;
  short Short = 0;
  long Long = 0;
  _Bool Any = 0;
  float Low = 0;
#pragma omp target teams distribute parallel for simd reduction(+ : Byte, Double, Short, Long)     \
    reduction(|| : Any) reduction(min : Low)
  for (int I = 0; I < Trips; ++I)
    Byte += I < 100, Double += 0.25, Short += 1, Long += 1L << 33, Any = Any || I == 9,
                                                                   Low = MIN(Low, -I);
  CHECK_EQ(Byte, 100);
  CHECK_EQ(Double, Trips / 4);
  CHECK_EQ(Short, Trips);
  CHECK_EQ(Long, (long)Trips << 33);
  CHECK_EQ(Any, 1);
  CHECK_EQ(Low, 1 - Trips);
}

CASE(Complex) {
  double _Complex Sum = 1;
  float _Complex Small = 0;
#pragma omp target teams distribute parallel for reduction(+ : Sum, Small)
  for (int I = 0; I < Trips; ++I)
    Sum += __builtin_complex(1.0, -2.0), Small += __builtin_complex(0.5f, 1.0f);
  CHECK_EQ(__real__ Sum, Trips + 1);
  CHECK_EQ(__imag__ Sum, -2 * Trips);
  CHECK_EQ(__real__ Small, Trips / 2);
  CHECK_EQ(__imag__ Small, Trips);
}

CASE(WholeArray) {
  int Bins[100] = {0};
#pragma omp target teams distribute parallel for reduction(+ : Bins)
  for (int I = 0; I < Trips; ++I)
    ++Bins[I % 100];
  CHECK_EACH(100, Bins[I], Trips / 100);
}

CASE(ArrayOfOddSize) {
  char Bins[7] = {0};
#pragma omp target parallel for num_threads(70) reduction(+ : Bins)
  for (int I = 0; I < 700; ++I)
    ++Bins[I % 7];
  CHECK_EACH(7, Bins[I], 100);
}

CASE(SectionOfOneElement) {
  double Bins[3] = {1, 1, 1};
#pragma omp target teams distribute parallel for reduction(+ : Bins[1 : 1]) map(Bins)
  for (int I = 0; I < Trips; ++I)
    ++Bins[1];
  CHECK_EACH(3, Bins[I], I == 1 ? Trips + 1 : 1);
}

CASE(Section) {
  long Storage[8] = {0}, *Bins = Storage;
#pragma omp target teams distribute parallel for reduction(+ : Bins[2 : 4]) map(Bins[0 : 8])
  for (int I = 0; I < Trips; ++I)
    ++Bins[2 + I % 4];
  CHECK_EACH(8, Bins[I], I >= 2 && I < 6 ? Trips / 4 : 0);
}

typedef struct {
  double Value;
  int Index;
  char Tag;
} Best;

static Best better(Best A, Best B) {
  return B.Value > A.Value || (B.Value == A.Value && B.Index < A.Index) ? B : A;
}

#pragma omp declare reduction(best:Best : omp_out = better(omp_out, omp_in))                       \
    initializer(omp_priv = {-1, 0, 0})

CASE(UserDefined) {
  Best Found = {-1, 0, 0};
#pragma omp target teams distribute parallel for reduction(best : Found)
  for (int I = 0; I < Trips; ++I)
    Found = better(Found, (Best){I % 7001, I, I % 100 + 1});
  CHECK_EQ(Found.Value, 7000);
  CHECK_EQ(Found.Index, 7000);
  CHECK_EQ(Found.Tag, 1);
}
