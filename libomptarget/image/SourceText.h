/// \file
/// Puts Clang's source locations and item names into words. It passes them only with -g.
#ifndef FERRY_IMAGE_SOURCETEXT_H
#define FERRY_IMAGE_SOURCETEXT_H

#include "libomptarget/image/ClangAbi.h"

#include <string>

namespace ferry {

/// "app.c:12", or nothing. Where may be null.
std::string describeLocation(const clang::Location *Where);

/// "'a[0:n]' (80 bytes at 0x1000)", or without a name "the 80 bytes at 0x1000". Name is null, one
/// of Clang's ";expression;file;line;column;;", or a plain symbol.
std::string describeItem(const char *Name, uintptr_t Begin, size_t Size);

/// "the target region in main, line 12", from the name of its kernel.
std::string describeRegion(const char *KernelName);

} // namespace ferry

#endif // FERRY_IMAGE_SOURCETEXT_H
