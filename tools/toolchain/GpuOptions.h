/// \file
/// The sub-options of NVIDIA's -gpu= and -ta=tesla:.
#ifndef FERRY_TOOLS_TOOLCHAIN_GPUOPTIONS_H
#define FERRY_TOOLS_TOOLCHAIN_GPUOPTIONS_H

#include "tools/toolchain/Options.h"

namespace ferry {

/// The items of a list with commas, in lower case and without spaces around them.
Flags listedWords(llvm::StringRef List);

llvm::Error takeGpuOptions(llvm::StringRef List, Options &Chosen);

/// Clang's flags for the sub-options that do not go through Ferry's device link.
Flags gpuOptionFlags(const Options &Chosen, const Request &Build);

} // namespace ferry

#endif // FERRY_TOOLS_TOOLCHAIN_GPUOPTIONS_H
