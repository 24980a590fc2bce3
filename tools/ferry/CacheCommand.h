/// \file
/// `ferry cache [show|clear]`: shows or empties the cache of compiled code.
#ifndef FERRY_TOOLS_FERRY_CACHECOMMAND_H
#define FERRY_TOOLS_FERRY_CACHECOMMAND_H

#include "tools/launch/Arguments.h"

namespace ferry {

inline constexpr char CacheHelp[] =
    "It holds what Ferry compiles at run time from bitcode and SPIR-V. The NVIDIA driver keeps\n"
    "what it makes of PTX in a cache of its own (CUDA_CACHE_PATH).\n"
    "\n"
    "Examples:\n"
    "  ferry cache\n"
    "  FERRY_CACHE_DIR=/scratch/ferry ferry cache clear\n";

llvm::Error runCache(CommandArguments Arguments);

} // namespace ferry

#endif // FERRY_TOOLS_FERRY_CACHECOMMAND_H
