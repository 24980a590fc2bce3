/// \file
/// What a construct asks for each of its items.
#ifndef FERRY_ABI_MAPFLAGS_H
#define FERRY_ABI_MAPFLAGS_H

#include <cstdint>

namespace ferry {

/// Clang's map-type bits, which are the same in all supported versions, and Ferry's own.
enum MapFlags : uint64_t {
  MapTo = 0x1,
  MapFrom = 0x2,
  MapAlways = 0x4,
  MapDelete = 0x8,
  MapPointerAndObject = 0x10,
  MapParameter = 0x20,
  MapReturn = 0x40,
  MapPrivate = 0x80,
  MapLiteral = 0x100,
  MapImplicit = 0x200,
  MapReached = 0x800, ///< Ferry's: a mapper has found the item beyond its own object.
  MapPresent = 0x1000,
  MapHold = 0x2000,
  MapAttach = 0x4000,
  /// Ferry's: the pointer of this MapAttach item is a struct's member, at the offset in these bits.
  MapMemberOffset = (1ULL << 39) - (1ULL << 16),
  MapMemberPointer = 1ULL << 39,
  /// Ferry's: the pointer of a MapPointerAndObject item that is no struct's member.
  MapPointerHolder = 1ULL << 40,
  /// Ferry's: a struct's span, from its first mapped member to its last.
  MapSpan = 1ULL << 41,
  /// Ferry's: a lambda's capture, whose field at Pointer takes the device address of Begin.
  MapCapture = 1ULL << 42,
  /// Ferry's: set beside MapStrided where the item's pointer leads to an abi::Section, and no
  /// longer to Clang's records.
  MapDescribed = 1ULL << 43,
  MapStrided = 1ULL << 44, ///< A section with gaps.
  /// Ferry's: a Fortran descriptor. Its parts follow, and then its data, as MapPointerAndObject.
  MapDescriptor = 1ULL << 45,
  /// Ferry's: the item's type holds no pointer, whatever its bytes may look like.
  MapOnlyNumbers = 1ULL << 46,
  /// Ferry's: what this item's mapper reaches is left to clauses of its own, where it has any.
  MapYields = 1ULL << 47,
  /// Only ever tested against zero: the index in these bits wraps around in long mapper lists.
  MapMemberOf = 0xFFFFULL << 48,
};

/// Stands for the size of a Fortran array whose elements are not contiguous.
inline constexpr int64_t SizeWithGaps = INT64_MIN;

inline constexpr unsigned MemberOffsetShift = 16;

} // namespace ferry

#endif // FERRY_ABI_MAPFLAGS_H
