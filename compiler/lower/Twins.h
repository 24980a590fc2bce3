/// \file
/// Makes the twins of kernels: see abi::Twin.
#ifndef FERRY_COMPILER_LOWER_TWINS_H
#define FERRY_COMPILER_LOWER_TWINS_H

#include "abi/KernelAbi.h"

#include "llvm/IR/IRBuilder.h"

#include <optional>

namespace ferry {

void askForTwin(llvm::Function &Kernel, abi::Twin Kind);
/// A condition that holds in all twins of the kernel that the code ends up in.
llvm::Value *isInTwin(llvm::IRBuilderBase &Builder);

/// For a module into which the runtime has been inlined. Those with Lanes, and Packed ones, need a
/// late pass, and no launch finds them until that has published their traits.
void makeTwins(llvm::Module &M);
/// Empty unless F is such a twin of this kind, and still waits.
std::optional<abi::KernelTraits> pendingTraits(const llvm::Function &F, abi::Twin Kind);
void dropUnfinishedTwins(llvm::Module &M);

} // namespace ferry

#endif // FERRY_COMPILER_LOWER_TWINS_H
