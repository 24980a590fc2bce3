/// \file
/// What each command of `ferry` is given.
#ifndef FERRY_TOOLS_LAUNCH_ARGUMENTS_H
#define FERRY_TOOLS_LAUNCH_ARGUMENTS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace ferry {

/// What follows the command's name.
using CommandArguments = llvm::ArrayRef<const char *>;

/// Whether Word is Name=VALUE, or Name with its value at the front of Rest. Value is left empty if
/// the value is missing.
inline bool takeOption(llvm::StringRef Name, llvm::StringRef Word, CommandArguments &Rest,
                       std::string &Value) {
  if (Word.split('=').first != Name)
    return false;
  const bool Follows =
      Word == Name && !Rest.empty() && !llvm::StringRef(Rest.front()).starts_with("--");
  Value = Follows ? Rest.consume_front() : Word.split('=').second;
  return true;
}

} // namespace ferry

#endif // FERRY_TOOLS_LAUNCH_ARGUMENTS_H
