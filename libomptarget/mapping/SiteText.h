/// \file
/// Puts sites into words, and keeps their text when its library goes. Any thread may call these.
#ifndef FERRY_MAPPING_SITETEXT_H
#define FERRY_MAPPING_SITETEXT_H

#include "libomptarget/mapping/Site.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/Twine.h"

#include <string>

namespace ferry {

/// "app.c:12", or nothing if the program has no line tables. Clang passes no location to a routine,
/// so for one this runs addr2line, which is slow.
std::string lineOf(const Site &At);

/// As lineOf, or else "app+0x11f4", or nothing.
std::string describe(const Site &At);

/// Prints "app.c:12: Text" as a warning, unless the site has had one on this Subject.
void warnOnceAt(const Site &At, const llvm::Twine &Subject, llvm::function_ref<std::string()> Text);

/// Copies that last for ever. Equal texts share one, and null stays null.
const char *lastingCopy(const char *Text);
const clang::Location *lastingCopy(const clang::Location *Where);

} // namespace ferry

#endif // FERRY_MAPPING_SITETEXT_H
