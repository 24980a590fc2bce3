/// \file
/// Where in the program a construct stands or a routine was called, for messages.
#ifndef FERRY_MAPPING_SITE_H
#define FERRY_MAPPING_SITE_H

namespace ferry {

namespace clang {
struct Location;
} // namespace clang

/// Points into the program, so it is valid while that code stays loaded. Either field may be null.
struct Site {
  const clang::Location *Where = nullptr;
  const void *ReturnAddress = nullptr;
};

} // namespace ferry

#endif // FERRY_MAPPING_SITE_H
