/// \file
/// The commands of `ferry`. A new one is a function here and a row in Main.cpp's table.
#ifndef FERRY_TOOLS_FERRY_COMMANDS_H
#define FERRY_TOOLS_FERRY_COMMANDS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace ferry {

/// What follows the command's name.
using CommandArguments = llvm::ArrayRef<const char *>;

inline constexpr char EnvHelp[] = R"help(Examples:
  eval "$(ferry env)"
)help";
inline constexpr char FlagsHelp[] = R"(An OPTION of ferry-cc is translated into Clang's.

Examples:
  clang-22 $(ferry flags) --offload-arch=sm_90 app.c
  clang-22 $(ferry flags -gpu=cc80,cc90) app.c
)";

llvm::Error runEnv(CommandArguments Arguments);
llvm::Error runFlags(CommandArguments Arguments);

} // namespace ferry

#endif // FERRY_TOOLS_FERRY_COMMANDS_H
