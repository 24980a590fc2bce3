/// \file
/// The shared objects of the process. Nothing here allocates or takes the loader's lock, whose
/// holder may be waiting for the caller.
#ifndef FERRY_API_LOADEDOBJECTS_H
#define FERRY_API_LOADEDOBJECTS_H

#include <link.h>

namespace ferry {

/// Null if no object holds Address.
const link_map *objectAt(void *Address);

/// Whether the name of the object's file starts with Prefix. Object may be null.
bool isNamed(const link_map *Object, const char *Prefix);

/// Keeps the loader from running the object's destructors. Only for a process that is ending.
void cancelDestructors(const link_map &Object);

} // namespace ferry

#endif // FERRY_API_LOADEDOBJECTS_H
