/// \file
/// The shared objects of the process. Nothing here allocates or takes the loader's lock, whose
/// holder may be waiting for the caller.
#ifndef FERRY_API_LOADEDOBJECTS_H
#define FERRY_API_LOADEDOBJECTS_H

#include <link.h>

/// For code that a sanitizer calls while it starts, before anything can be instrumented.
#if __has_attribute(disable_sanitizer_instrumentation)
#define FERRY_BEFORE_SANITIZERS __attribute__((disable_sanitizer_instrumentation))
#else
#define FERRY_BEFORE_SANITIZERS
#endif

namespace ferry {

/// The shared object that holds Address, or null.
FERRY_BEFORE_SANITIZERS const link_map *libraryAt(void *Address);

/// Whether the name of the object's file starts with Prefix.
bool isNamed(const link_map &Object, const char *Prefix);

/// Keeps the loader from running the object's destructors. Only for a process that is ending.
void cancelDestructors(const link_map &Object);

} // namespace ferry

#endif // FERRY_API_LOADEDOBJECTS_H
