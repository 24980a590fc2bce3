/// \file
/// flang's descriptors. This folder stands in for Fortran's runtime on devices. Like the code that
/// calls it, it is compiled for the host's processor, and the pass plugin then moves both to a
/// device.
#ifndef FERRY_DEVICERTL_FORTRAN_DESCRIPTOR_H
#define FERRY_DEVICERTL_FORTRAN_DESCRIPTOR_H

#include <stddef.h>
#include <stdint.h>

namespace ferry::fortran {

extern "C" {
int puts(const char *Text);
void *malloc(size_t Bytes);
void free(void *Memory);
[[noreturn]] void exit(int Status);
}

[[noreturn]] inline void fail(const char *Message) {
  puts(Message);
  exit(1);
}

struct Dimension {
  int64_t Lower, Extent, Stride; ///< The stride is in bytes.
};

/// Only Rank of the dimensions are there.
struct Descriptor {
  enum Attribute : uint8_t { Pointer = 1, Allocatable };
  enum Code : uint8_t {
    Integer1 = 7,
    Integer8 = 10,
    Logical2 = 13,
    Logical8 = 15,
    Real4 = 27,
    Real8,
    Complex4 = 34,
    Complex8,
    Logical1 = 39,
    Character
  };

  char *Base;
  size_t ElementBytes;
  int32_t Version;
  uint8_t Rank, Type, Kind, Extra;
  Dimension Shape[15];

  int64_t size() const {
    int64_t Count = 1;
    for (int Each = 0; Each < Rank; ++Each)
      Count *= Shape[Each].Extent;
    return Count;
  }

  /// In the order of array elements.
  char *element(int64_t Index) const {
    char *At = Base;
    for (int Each = 0; Each + 1 < Rank; ++Each) {
      At += Index % Shape[Each].Extent * Shape[Each].Stride;
      Index /= Shape[Each].Extent;
    }
    return Rank ? At + Index * Shape[Rank - 1].Stride : At;
  }

  /// Of an integer or a logical.
  int64_t integer(int64_t Index) const {
    const char *At = element(Index);
    return ElementBytes == 1   ? *reinterpret_cast<const int8_t *>(At)
           : ElementBytes == 2 ? *reinterpret_cast<const int16_t *>(At)
           : ElementBytes == 4 ? *reinterpret_cast<const int32_t *>(At)
                               : *reinterpret_cast<const int64_t *>(At);
  }

  /// False if the heap is full.
  bool allocate() {
    int64_t Bytes = ElementBytes;
    for (int Each = 0; Each < Rank; ++Each) {
      Shape[Each].Stride = Bytes;
      Bytes *= Shape[Each].Extent;
    }
    Base = static_cast<char *>(malloc(Bytes ? Bytes : 1));
    return Base;
  }
};

} // namespace ferry::fortran

#endif // FERRY_DEVICERTL_FORTRAN_DESCRIPTOR_H
