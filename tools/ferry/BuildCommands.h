/// \file
/// The commands that help a build use plain Clang.
#ifndef FERRY_TOOLS_FERRY_BUILDCOMMANDS_H
#define FERRY_TOOLS_FERRY_BUILDCOMMANDS_H

#include "tools/launch/Arguments.h"

namespace ferry {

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

#endif // FERRY_TOOLS_FERRY_BUILDCOMMANDS_H
