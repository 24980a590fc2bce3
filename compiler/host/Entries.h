/// \file
/// Makes sure that each of the host's regions has a kernel, and that the program will find it.
#ifndef FERRY_COMPILER_HOST_ENTRIES_H
#define FERRY_COMPILER_HOST_ENTRIES_H

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace ferry {

/// In a compilation for a device: fails if the host's has a region that this one lacks.
llvm::Error checkKernels(llvm::Module &Device);

/// A link registers only the regions of its own version of Clang. Gives a file with regions a
/// symbol that clashes with another version's, and whose name is the message.
void markVersion(llvm::Module &Host);

} // namespace ferry

#endif // FERRY_COMPILER_HOST_ENTRIES_H
