/// \file
/// The sub-options of NVIDIA's -gpu= and -ta=tesla:.
#ifndef FERRY_COMPILER_DRIVER_GPUOPTIONS_H
#define FERRY_COMPILER_DRIVER_GPUOPTIONS_H

#include "compiler/driver/Options.h"

namespace ferry {

/// The items of a list with commas, in lower case and without spaces around them.
Flags listedWords(llvm::StringRef List);

llvm::Error takeGpuOptions(llvm::StringRef List, Options &Chosen);

/// Clang's flags for the sub-options that do not go through Ferry's device link.
Flags gpuOptionFlags(const Options &Chosen, const Request &Build);

} // namespace ferry

#endif // FERRY_COMPILER_DRIVER_GPUOPTIONS_H
