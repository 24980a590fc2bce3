/// \file
/// The commands of `ferry`. A new one is a function here and a row in Main.cpp's table.
#ifndef FERRY_TOOLS_FERRY_COMMANDS_H
#define FERRY_TOOLS_FERRY_COMMANDS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace ferry {

/// What follows the command's name.
using CommandArguments = llvm::ArrayRef<const char *>;

llvm::Error runEnv(CommandArguments Arguments);
llvm::Error runFlags(CommandArguments Arguments);

} // namespace ferry

#endif // FERRY_TOOLS_FERRY_COMMANDS_H
