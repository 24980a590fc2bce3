/// \file
/// From sm_90, a kernel can be set up while the one before it ends, which hides a microsecond or
/// two between queued kernels. NVIDIA calls that programmatic dependent launch.
#ifndef FERRY_COMPILER_NVPTX_LINK_EARLYSTARTS_H
#define FERRY_COMPILER_NVPTX_LINK_EARLYSTARTS_H

#include "llvm/IR/Module.h"

namespace ferry::link {

/// Gives the kernels abi::AwaitsPredecessor, unless ptxas might move some load ahead of the wait.
void allowEarlyStarts(llvm::Module &M, llvm::StringRef Architecture);

} // namespace ferry::link

#endif // FERRY_COMPILER_NVPTX_LINK_EARLYSTARTS_H
