/// \file
/// How a kernel looks from outside: what Clang recorded of it, and what the host library needs.
#ifndef FERRY_COMPILER_LOWER_KERNELINTERFACE_H
#define FERRY_COMPILER_LOWER_KERNELINTERFACE_H

#include "abi/KernelAbi.h"

#include "llvm/IR/Function.h"

#include <optional>

namespace ferry {

bool isKernel(const llvm::Function &F);

/// The part of Clang's kernel environment that matters here.
struct KernelEnvironment {
  bool IsSpmd;
  /// The target's default if no clause limits the team, 0 if the limit is not constant.
  uint32_t MaxThreads;
  uint32_t SlotBytes;
};

/// Removes Clang's entry and exit calls and its environment, so that every thread that enters runs
/// the kernel's body. An `ompx_bare` kernel has none.
std::optional<KernelEnvironment> takeEnvironment(llvm::Function &Kernel);

/// Holds the kernel to as few registers as let a multiprocessor fill up with its threads.
void demandFullOccupancy(llvm::Function &Kernel);

/// Makes the first parameter a LaunchBlock, sets the launch bounds, and emits the traits.
void publishKernel(llvm::Function &Kernel, abi::KernelTraits Traits);

/// A MaxThreads that leaves ptxas free to use any number of registers.
inline constexpr uint32_t UnboundedThreads = ~0U;

} // namespace ferry

#endif // FERRY_COMPILER_LOWER_KERNELINTERFACE_H
