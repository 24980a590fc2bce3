/// \file
/// Text in a command that a user may give to a shell.
#ifndef FERRY_BASE_SHELLWORD_H
#define FERRY_BASE_SHELLWORD_H

#include "llvm/ADT/StringExtras.h"

#include <string>

namespace ferry {

/// Text as one word of a POSIX shell. Plain words stay bare, so that $(ferry flags) needs no eval.
inline std::string shellWord(llvm::StringRef Text) {
  auto IsPlain = [](char C) {
    return llvm::isAlnum(C) || !llvm::isASCII(C) || llvm::StringRef("%+,-./:=@_").contains(C);
  };
  if (!Text.empty() && llvm::all_of(Text, IsPlain))
    return Text.str();
  return "'" + llvm::join(llvm::to_vector(llvm::split(Text, '\'')), R"('\'')") + "'";
}

} // namespace ferry

#endif // FERRY_BASE_SHELLWORD_H
