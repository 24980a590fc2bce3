/// \file
/// Unused device memory on both sides of a mapping, where a stray access can be caught: by
/// FERRY_CHECK, or by AddressSanitizer.
#ifndef FERRY_MAPPING_MARGINS_H
#define FERRY_MAPPING_MARGINS_H

#include "libomptarget/device/Device.h"
#include "libomptarget/mapping/Mapping.h"

#include <algorithm>

namespace ferry {

/// Defined in a program that was linked with -fsanitize=address. LLVM's headers have macros by the
/// functions' own names.
[[gnu::weak, gnu::visibility("default")]] void
poisonRange(uintptr_t Begin, size_t Size) asm("__asan_poison_memory_region");
[[gnu::weak, gnu::visibility("default")]] void
unpoisonRange(uintptr_t Begin, size_t Size) asm("__asan_unpoison_memory_region");

/// Whether AddressSanitizer watches the device's memory.
inline bool isSanitized(const Device &Target) { return poisonRange && Target.isCpu(); }

/// If so, each mapping is alone in its block.
inline bool hasMargins(const Device &Target) {
  return Target.options().checks() || isSanitized(Target);
}

inline size_t marginAfter(const Mapping &Entry) {
  return std::clamp<size_t>(Entry.size(), 256, 4 << 10);
}

/// Reaches back to the start of a section's array, unless that is far.
inline size_t marginBefore(const Mapping &Entry) {
  return std::clamp<size_t>(Entry.Begin - std::min(Entry.Base, Entry.Begin), marginAfter(Entry),
                            64 << 10);
}

/// These need isSanitized. The second is for a block that goes back to the pool.
inline void poisonMargins(const Mapping &Entry) {
  poisonRange(Entry.Storage->Address, Entry.Storage->Size);
  unpoisonRange(Entry.Device, Entry.size());
}
inline void unpoison(const Block &Vacant) { unpoisonRange(Vacant.Address, Vacant.Size); }

} // namespace ferry

#endif // FERRY_MAPPING_MARGINS_H
