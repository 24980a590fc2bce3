/// \file
/// What a construct asks for (MapItem) and what the device holds (Mapping).
#ifndef FERRY_MAPPING_MAPPING_H
#define FERRY_MAPPING_MAPPING_H

#include "abi/MapFlags.h"
#include "libomptarget/device/Store.h"
#include "libomptarget/mapping/Site.h"

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

namespace ferry {

/// The value of a pointer in the host's memory, which a packed struct may leave unaligned.
inline uintptr_t pointerAt(uintptr_t Address) {
  uintptr_t Value;
  std::memcpy(&Value, reinterpret_cast<const void *>(Address), sizeof Value);
  return Value;
}

/// One allocation of device memory, which lasts as long as any mapping in it.
struct Block {
  uintptr_t Address;
  size_t Size;
  size_t Tenants;
  Site MadeAt; ///< That of all tenants. It is kept here so that a Mapping fits a cache line.
  Store From = Store::Common;
};

/// A host range and its copy on the device.
struct Mapping {
  enum class Origin : uint8_t {
    Clause,     ///< A map clause.
    Pointer,    ///< A pointer that is mapped only so that it can be attached.
    Private,    ///< A firstprivate copy, which is in no table.
    Declared,   ///< `declare target`: never unmapped by a construct.
    Associated, ///< omp_target_associate_ptr: likewise.
  };

  uintptr_t Begin;
  uintptr_t End;
  uintptr_t Base; ///< The array or struct that the range is a part of.
  uintptr_t Device = 0;
  Block *Storage = nullptr; ///< Null for a declared variable; of size 0 for an association.
  const char *Name = nullptr;
  uint32_t References = 0; ///< What `delete` resets.
  uint32_t Holds : 24 = 0; ///< From `ompx_hold` and running regions.
  uint32_t Scopes : 8 = 0; ///< Those references that `target data` has made, as far as they fit.
  uint32_t UseIndex = 0;   ///< A hint for Plan::useOf.
  Origin From = Origin::Clause;
  /// Some construct is still moving the data in or out. Others must wait before they touch it.
  bool InTransit = false;
  bool HasAttachments = false;
  bool IsNamedAfterMember : 1 = false; ///< It spans members of `this`, and Name is the first one's.
  /// A MapYields item has made it, whose reference the first clause that names it will take.
  bool IsProvisional : 1 = false;
  uint8_t Yielded : 6 = 0; ///< The MapYields items that have no reference, as far as they fit.

  size_t size() const { return End - Begin; }
  bool isPermanent() const { return From >= Origin::Declared; }
  void noteYielded() { Yielded += Yielded < 63; }
  bool contains(uintptr_t Address, size_t Size) const {
    return Address >= Begin && Address < End && Size <= End - Address;
  }
  /// Also right for addresses outside the range, such as the base of a section.
  uintptr_t toDevice(uintptr_t Host) const { return Host - Begin + Device; }
};

/// One item of a construct, after mappers have been expanded.
struct MapItem {
  uintptr_t Base;
  uintptr_t Begin; ///< For MapLiteral, the value.
  size_t Size;     ///< 0 asks only for whatever is mapped at Begin.
  uint64_t Flags;
  uintptr_t Pointer = 0; ///< The address of a pointer to attach to Base, or 0.
  const char *Name = nullptr;
  Mapping *Entry = nullptr; ///< Set by planning; null if nothing is mapped for the item.

  bool has(uint64_t AnyOf) const { return (Flags & AnyOf) != 0; }
  /// What device code gets in place of Base. A pointer to nothing that is mapped keeps its value.
  uintptr_t deviceBase() const {
    if (has(MapLiteral))
      return Begin;
    return Entry ? Entry->toDevice(Base) : Base;
  }
  /// Whether the item raises and lowers the reference count of what it finds.
  bool isCounted() const {
    bool OnlyAsksForAddress = Flags == MapReturn && Size == 0;
    return !has(MapLiteral | MapAttach | MapCapture) && !OnlyAsksForAddress;
  }
};

/// Clang puts a struct's span just before its members, and gives it nothing to copy.
inline bool isSpan(uint64_t Flags, uint64_t NextFlags) {
  return !(Flags & (MapTo | MapFrom | MapMemberOf)) && (NextFlags & MapMemberOf);
}
/// Item is one of Items.
inline bool isSpan(std::span<const MapItem> Items, const MapItem &Item) {
  return &Item != &Items.back() && isSpan(Item.Flags, (&Item + 1)->Flags);
}

} // namespace ferry

#endif // FERRY_MAPPING_MAPPING_H
