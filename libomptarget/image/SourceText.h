/// \file
/// Puts Clang's source locations and item names into words. It passes them only with -g.
#ifndef FERRY_IMAGE_SOURCETEXT_H
#define FERRY_IMAGE_SOURCETEXT_H

#include "abi/ClangAbi.h"

#include "llvm/ADT/StringRef.h"

#include <string>

namespace ferry {

/// What is unknown is empty, or 0.
struct SourcePlace {
  std::string File;
  std::string Function;
  uint32_t Line = 0;
  std::string Construct; ///< One of OpenACC's, such as "acc kernels".
};

/// Where may be null.
SourcePlace placeOf(const clang::Location *Where);
/// A kernel's name holds its region's function and line, also without -g.
SourcePlace placeOfKernel(llvm::StringRef Name);
/// "a[0:n]", or nothing. Name is as for describeItem.
std::string itemName(const char *Name);

/// "app.c:12", or nothing. Where may be null.
std::string describeLocation(const clang::Location *Where);

/// Text, in the terms of the construct at Where, which may be null.
std::string inTermsAt(const clang::Location *Where, std::string Text);

/// "app.c:12: ", to start a message with; nothing if Place is empty.
inline std::string asPrefix(const std::string &Place) { return Place.empty() ? "" : Place + ": "; }

/// "'a[0:n]' (80 bytes at 0x1000)", or without a name "the 80 bytes at 0x1000". Name is null, one
/// of Clang's ";expression;file;line;column;;", or a plain symbol.
std::string describeItem(const char *Name, uintptr_t Begin, size_t Size);

/// "the target region in main, line 12", from the name of its kernel.
std::string describeRegion(const char *KernelName);

} // namespace ferry

#endif // FERRY_IMAGE_SOURCETEXT_H
