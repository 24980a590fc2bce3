/// \file
/// `ferry cache [show|clear]`: shows or empties the cache of compiled code.
#ifndef FERRY_TOOLS_FERRY_CACHECOMMAND_H
#define FERRY_TOOLS_FERRY_CACHECOMMAND_H

#include "tools/ferry/Commands.h"

namespace ferry {

llvm::Error runCache(CommandArguments Arguments);

} // namespace ferry

#endif // FERRY_TOOLS_FERRY_CACHECOMMAND_H
