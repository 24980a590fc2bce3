/// \file
/// The global in which a kernel's traits reach the host library.
#ifndef FERRY_COMPILER_IR_TRAITS_H
#define FERRY_COMPILER_IR_TRAITS_H

#include "abi/KernelAbi.h"

#include "llvm/IR/Function.h"

#include <optional>

namespace ferry {

/// Replaces those that the kernel has.
void publishTraits(llvm::Function &Kernel, const abi::KernelTraits &Traits);
std::optional<abi::KernelTraits> publishedTraits(const llvm::Function &Kernel);

} // namespace ferry

#endif // FERRY_COMPILER_IR_TRAITS_H
