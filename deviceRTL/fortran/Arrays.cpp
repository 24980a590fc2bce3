/// \file
/// Assignment, allocation, pointers, and the array intrinsics that flang does not write out itself.
/// Elements are bytes here: the compiler refuses types that would need more.
#include "deviceRTL/fortran/Descriptor.h"

using namespace ferry::fortran;

namespace {

void allocateOrFail(Descriptor &Array) {
  if (!Array.allocate())
    fail("ferry: error: the device's heap has no room for an array; raise LIBOMPTARGET_HEAP_SIZE");
}

void allocateLike(Descriptor &Array, const Descriptor &Model) {
  Array.ElementBytes = Model.ElementBytes;
  Array.Rank = Model.Rank;
  Array.Type = Model.Type;
  for (int Each = 0; Each < Model.Rank; ++Each)
    Array.Shape[Each] = Model.Shape[Each];
  allocateOrFail(Array);
}

/// A scalar fills an array, and blanks fill a longer string.
void copy(const Descriptor &To, const Descriptor &From) {
  const size_t Common = To.ElementBytes < From.ElementBytes ? To.ElementBytes : From.ElementBytes;
  for (int64_t Index = 0, Count = To.size(); Index < Count; ++Index) {
    char *Element = To.element(Index);
    __builtin_memcpy(Element, From.element(Index), Common);
    __builtin_memset(Element + Common, ' ', To.ElementBytes - Common);
  }
}

/// The lowest address in Array or, with IsEnd, the one past its highest.
const char *boundOf(const Descriptor &Array, bool IsEnd) {
  const char *At = Array.Base + (IsEnd ? Array.ElementBytes : 0);
  for (int Each = 0; Each < Array.Rank; ++Each)
    if ((Array.Shape[Each].Stride > 0) == IsEnd)
      At += (Array.Shape[Each].Extent - 1) * Array.Shape[Each].Stride;
  return At;
}

bool haveOneShape(const Descriptor &A, const Descriptor &B) {
  for (int Each = 0; Each < B.Rank; ++Each)
    if (A.Shape[Each].Extent != B.Shape[Each].Extent)
      return false;
  return true;
}

void assign(Descriptor &To, const Descriptor &From, bool TakesLength) {
  const size_t Bytes = TakesLength ? From.ElementBytes : To.ElementBytes;
  if (To.Kind == Descriptor::Allocatable &&
      (!To.Base || !haveOneShape(To, From) || Bytes != To.ElementBytes)) {
    char *Old = To.Base; // From may lie in it.
    Descriptor Source;
    __builtin_memcpy(&Source, &From, offsetof(Descriptor, Shape) + From.Rank * sizeof(Dimension));
    To.ElementBytes = Bytes;
    for (int Each = 0; Each < From.Rank; ++Each)
      To.Shape[Each] = Source.Shape[Each];
    allocateOrFail(To);
    copy(To, Source);
    free(Old);
  } else if (From.Rank && boundOf(To, false) < boundOf(From, true) &&
             boundOf(From, false) < boundOf(To, true)) {
    Descriptor Between;
    allocateLike(Between, From);
    copy(Between, From);
    copy(To, Between);
    free(Between.Base);
  } else {
    copy(To, From);
  }
}

int allocate(Descriptor &Array, bool HasStatus) {
  constexpr int AlreadyAllocated = 12, NoMemory = 19;
  if (Array.Kind == Descriptor::Allocatable && Array.Base) {
    if (!HasStatus)
      fail("ferry: error: device code allocates an array that is allocated");
    return AlreadyAllocated;
  }
  if (HasStatus)
    return Array.allocate() ? 0 : NoMemory;
  allocateOrFail(Array);
  return 0;
}

int deallocate(Descriptor &Array, bool HasStatus) {
  constexpr int NotAllocated = 11;
  if (!Array.Base && !HasStatus)
    fail("ferry: error: device code deallocates an array that is not allocated");
  const int Status = Array.Base ? 0 : NotAllocated;
  free(Array.Base);
  Array.Base = nullptr;
  return Status;
}

/// An array constructor. Where flang knows the length, it has allocated the result.
struct Constructor {
  void push(const void *Element) {
    if (Count == Room) {
      char *Old = Result->Base;
      Result->Shape[0] = {1, Room = 2 * Room + 8};
      allocateOrFail(*Result);
      __builtin_memcpy(Result->Base, Old, Count * Result->ElementBytes);
      free(Old);
    }
    __builtin_memcpy(Result->element(Count++), Element, Result->ElementBytes);
    if (Grows)
      Result->Shape[0].Extent = Count;
  }

  Descriptor *Result;
  int64_t Count, Room;
  bool Grows, TakesLength;
};

/// Scaled, so that no square overflows.
template <class Real> Real norm(const Descriptor &Array) {
  const auto Element = [&](int64_t Index) -> double {
    return *reinterpret_cast<Real *>(Array.element(Index));
  };
  double Largest = 0, Sum = 0;
  for (int64_t Index = 0, Count = Array.size(); Index < Count; ++Index)
    Largest = __builtin_fmax(Largest, __builtin_fabs(Element(Index)));
  const double Scale = Largest == 0 || __builtin_isinf(Largest)
                           ? 1
                           : __builtin_ldexp(1.0, static_cast<int>(__builtin_logb(Largest)));
  for (int64_t Index = 0, Count = Array.size(); Index < Count; ++Index)
    Sum += Element(Index) / Scale * (Element(Index) / Scale);
  return Scale * __builtin_sqrt(Sum);
}

} // namespace

#define FERRY_ALLOCATION(Of)                                                                       \
  void _FortranA##Of##SetBounds(Descriptor &Array, int Index, int64_t Lower, int64_t Upper) {      \
    if (Array.Kind == Descriptor::Pointer || !Array.Base)                                          \
      Array.Shape[Index] = Upper < Lower ? Dimension{1, 0} : Dimension{Lower, Upper - Lower + 1};  \
  }                                                                                                \
  int _FortranA##Of##AllocateSource(Descriptor &Array, const Descriptor &Source, bool HasStatus,   \
                                    void *, char *, int) {                                         \
    const int Status = allocate(Array, HasStatus);                                                 \
    if (Status == 0)                                                                               \
      copy(Array, Source);                                                                         \
    return Status;                                                                                 \
  }                                                                                                \
  int _FortranA##Of##Deallocate(Descriptor &Array, bool HasStatus, void *, char *, int) {          \
    return deallocate(Array, HasStatus);                                                           \
  }

extern "C" {

void _FortranAAssign(Descriptor &To, const Descriptor &From, char *, int) {
  assign(To, From, To.Kind == Descriptor::Allocatable);
}
void _FortranAAssignTemporary(Descriptor &To, const Descriptor &From, char *File, int Line) {
  _FortranAAssign(To, From, File, Line);
}
void _FortranAAssignExplicitLengthCharacter(Descriptor &To, const Descriptor &From, char *, int) {
  assign(To, From, false);
}
void _FortranAShallowCopyDirect(const Descriptor &To, const Descriptor &From, char *, int) {
  copy(To, From);
}

void _FortranACopyInAssign(Descriptor &Copy, const Descriptor &Original, char *, int) {
  Copy.Kind = Descriptor::Allocatable;
  allocateLike(Copy, Original);
  copy(Copy, Original);
}

void _FortranACopyOutAssign(Descriptor *Original, Descriptor &Copy, char *, int) {
  if (Original)
    copy(*Original, Copy);
  deallocate(Copy, true);
}

FERRY_ALLOCATION(Allocatable)
FERRY_ALLOCATION(Pointer)

int _FortranAAllocatableAllocate(Descriptor &Array, void *, bool HasStatus, void *, char *, int,
                                 void *) {
  return allocate(Array, HasStatus);
}
int _FortranAPointerAllocate(Descriptor &Array, bool HasStatus, void *, char *, int, void *) {
  return allocate(Array, HasStatus);
}

bool _FortranAPointerIsAssociatedWith(const Descriptor &Pointer, const Descriptor *Target) {
  if (!Target || !Pointer.Base)
    return Pointer.Base;
  for (int Each = 0; Each < Pointer.Rank; ++Each)
    if (Pointer.Shape[Each].Extent > 1 && Pointer.Shape[Each].Stride != Target->Shape[Each].Stride)
      return false;
  return Pointer.Base == Target->Base && haveOneShape(Pointer, *Target) && Pointer.size() &&
         Pointer.ElementBytes;
}

bool _FortranAIsContiguous(const Descriptor &Array) {
  int64_t Bytes = Array.ElementBytes;
  bool HasGaps = false;
  for (int Each = 0; Each < Array.Rank; ++Each) {
    HasGaps |= Array.Shape[Each].Extent != 1 && Array.Shape[Each].Stride != Bytes;
    Bytes *= Array.Shape[Each].Extent;
  }
  return !HasGaps || Bytes == 0;
}

int64_t _FortranASize(const Descriptor &Array, char *, int) { return Array.size(); }
int64_t _FortranASizeDim(const Descriptor &Array, int Number, char *, int) {
  return Array.Shape[Number - 1].Extent;
}
int64_t _FortranALboundDim(const Descriptor &Array, int Number, char *, int) {
  return Array.Shape[Number - 1].Extent ? Array.Shape[Number - 1].Lower : 1;
}

float _FortranANorm2_4(const Descriptor &Array, char *, int, int) { return norm<float>(Array); }
double _FortranANorm2_8(const Descriptor &Array, char *, int, int) { return norm<double>(Array); }

void _FortranASpread(Descriptor &Result, const Descriptor &Source, int Number, int64_t Copies,
                     char *, int) {
  Result.ElementBytes = Source.ElementBytes;
  int64_t Below = 1;
  for (int Each = 0; Each < Result.Rank; ++Each) {
    Result.Shape[Each] = {1, Each == Number - 1 ? (Copies > 0 ? Copies : 0)
                                                : Source.Shape[Each - (Each >= Number)].Extent};
    Below *= Each < Number - 1 ? Result.Shape[Each].Extent : 1;
  }
  allocateOrFail(Result);
  for (int64_t Index = 0, Count = Result.size(); Index < Count; ++Index)
    __builtin_memcpy(Result.element(Index),
                     Source.element(Index % Below + Index / Below / Copies * Below),
                     Source.ElementBytes);
}

void _FortranAInitArrayConstructorVector(Constructor &Making, Descriptor &Result, bool TakesLength,
                                         char *, int) {
  Making = {&Result, 0, Result.Base ? Result.size() : 0, !Result.Base, TakesLength};
  if (Making.Grows)
    Result.Shape[0] = {1, 0};
}

void _FortranAPushArrayConstructorSimpleScalar(Constructor &Making, const void *Element) {
  Making.push(Element);
}

void _FortranAPushArrayConstructorValue(Constructor &Making, const Descriptor &Values) {
  if (Making.TakesLength && !Making.Room)
    Making.Result->ElementBytes = Values.ElementBytes;
  if (Values.ElementBytes != Making.Result->ElementBytes)
    fail("ferry: error: the strings of an array constructor in device code must have one length");
  for (int64_t Index = 0, Count = Values.size(); Index < Count; ++Index)
    Making.push(Values.element(Index));
}

void _FortranATrim(Descriptor &Result, const Descriptor &Text, char *, int) {
  for (Result.ElementBytes = Text.ElementBytes;
       Result.ElementBytes && Text.Base[Result.ElementBytes - 1] == ' ';)
    --Result.ElementBytes;
  allocateOrFail(Result);
  copy(Result, Text);
}

} // extern "C"
