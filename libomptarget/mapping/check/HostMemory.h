/// \file
/// Looks at the host's memory without trusting it: a program may free what is still mapped, and
/// pass any value as a pointer.
#ifndef FERRY_MAPPING_CHECK_HOSTMEMORY_H
#define FERRY_MAPPING_CHECK_HOSTMEMORY_H

#include <cstddef>
#include <cstdint>
#include <span>

namespace ferry::check {

/// Returns whether all could be read. Never faults, and is not seen by sanitizers.
bool readHost(uintptr_t Address, std::span<std::byte> Into);

enum class HostUse : uint8_t { Unreadable, Code, Constants, Variables };

HostUse useOf(uintptr_t Address);

/// Whether a word of data is likely an address, if anything is there. Small integers are not.
inline bool looksLikeAddress(uintptr_t Word) { return Word >> 40 != 0 && Word >> 47 == 0; }

} // namespace ferry::check

#endif // FERRY_MAPPING_CHECK_HOSTMEMORY_H
