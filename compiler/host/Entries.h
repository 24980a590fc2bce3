/// \file
/// Makes sure that each of the host's regions has a kernel, and that the program will find it.
#ifndef FERRY_COMPILER_HOST_ENTRIES_H
#define FERRY_COMPILER_HOST_ENTRIES_H

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace ferry {

/// In a compilation for a device: fails if the host's has a region that this one lacks.
llvm::Error checkKernels(llvm::Module &Device);

/// Defines FERRY_VERSION_SYMBOL in a file with regions.
void markVersion(llvm::Module &Host);

} // namespace ferry

#endif // FERRY_COMPILER_HOST_ENTRIES_H
