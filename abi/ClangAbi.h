/// \file
/// The records that Clang 19 and Clang 22 hand to the host library, laid out as they emit them.
#ifndef FERRY_ABI_CLANGABI_H
#define FERRY_ABI_CLANGABI_H

#include <cstdint>

namespace ferry::clang {

struct Entry19 {
  void *Address;
  const char *Name;
  uint64_t Size;
  uint32_t Flags;
  uint32_t Data;
};

struct Entry22 {
  uint64_t Zero;
  uint16_t Version;
  uint16_t Language;
  uint32_t Flags;
  void *Address;
  const char *Name;
  uint64_t Size;
  uint64_t Data;
  void *Auxiliary;
};
inline constexpr uint16_t EntryVersion = 1;
inline constexpr uint16_t OpenMPLanguage = 1;

enum EntryFlags : uint32_t { IndirectEntry = 0x8, RequiresEntry = 0x10, VirtualTableEntry = 0x20 };
enum Requirements : uint64_t { ReverseOffload = 0x2, UnifiedSharedMemory = 0x8 };

struct DeviceImage {
  const char *Begin;
  const char *End;
  const void *EntriesBegin;
  const void *EntriesEnd;
};

/// One for each executable or shared object.
struct Descriptor {
  int32_t ImageCount;
  const DeviceImage *Images;
  const void *EntriesBegin;
  const void *EntriesEnd;
};

struct Location {
  int32_t Reserved[4];
  const char *Text; ///< ";file;function;line;column;;"
};

/// Parallel arrays with an element for each item. Names and Mappers may be null.
struct MapArrays {
  void **Bases;
  void **Begins;
  const int64_t *Sizes;
  const uint64_t *Types;
  const char *const *Names;
  void *const *Mappers;
};

using Mapper = void (*)(void *Handle, void *Base, void *Begin, int64_t Size, uint64_t Type,
                        const char *Name);

struct KernelArguments {
  uint32_t Version;
  uint32_t Count;
  MapArrays Maps;
  uint64_t TripCount;
  uint64_t Flags;
  int32_t Teams[3]; ///< -1 for a region with no teams construct.
  int32_t Threads[3];
  uint32_t SharedBytes;

  bool hasNowait() const { return Flags & 1; }
};
static_assert(sizeof(KernelArguments) == 104);
inline constexpr uint32_t KernelArgumentsVersion = 3;

} // namespace ferry::clang

#endif // FERRY_ABI_CLANGABI_H
