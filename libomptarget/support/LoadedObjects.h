/// \file
/// The executable and the shared objects of the process. Nothing here allocates or takes the
/// loader's lock, whose holder may be waiting for the caller.
#ifndef FERRY_SUPPORT_LOADEDOBJECTS_H
#define FERRY_SUPPORT_LOADEDOBJECTS_H

#include <cstdint>
#include <link.h>
#include <string_view>

/// For code that a sanitizer calls while it starts, before anything can be instrumented.
#if __has_attribute(disable_sanitizer_instrumentation)
#define FERRY_BEFORE_SANITIZERS __attribute__((disable_sanitizer_instrumentation))
#else
#define FERRY_BEFORE_SANITIZERS
#endif

namespace ferry {

struct LoadedObject {
  const link_map *Record; ///< Null if there is no such object.
  uintptr_t Begin;
  uintptr_t End;
  bool IsExecutable;
};

FERRY_BEFORE_SANITIZERS LoadedObject objectAt(const void *Address);

/// The shared object that holds Address, or null.
FERRY_BEFORE_SANITIZERS const link_map *libraryAt(const void *Address);

enum class SegmentKind : uint8_t { None, Code, Constants, Variables };

/// What a loaded object keeps at Address. Constants are read-only once the loader has finished.
SegmentKind segmentAt(uintptr_t Address);

/// Whether the name of an object's file starts with Prefix.
bool isNamed(std::string_view Path, const char *Prefix);

} // namespace ferry

#endif // FERRY_SUPPORT_LOADEDOBJECTS_H
