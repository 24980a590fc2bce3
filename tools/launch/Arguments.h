/// \file
/// What each command of `ferry` is given.
#ifndef FERRY_TOOLS_LAUNCH_ARGUMENTS_H
#define FERRY_TOOLS_LAUNCH_ARGUMENTS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace ferry {

/// What follows the command's name.
using CommandArguments = llvm::ArrayRef<const char *>;

} // namespace ferry

#endif // FERRY_TOOLS_LAUNCH_ARGUMENTS_H
