/// \file
/// Acts on the markers that OpenACC's translation leaves, and removes them.
#ifndef FERRY_COMPILER_HOST_OPENACC_H
#define FERRY_COMPILER_HOST_OPENACC_H

#include "llvm/IR/Module.h"

namespace ferry {

/// Clang pairs a global with its copy on a device only if other libraries can see it, but `declare`
/// takes static and hidden ones too. For the host and for each device. See abi::DeclaredMarker.
void publishDeclaredGlobals(llvm::Module &M);

/// See abi::ConstructMarker.
void nameConstructs(llvm::Module &M);

} // namespace ferry

#endif // FERRY_COMPILER_HOST_OPENACC_H
