/// \file
/// A kernel that is ready to launch, with all that a launch needs to know about it.
#ifndef FERRY_LAUNCH_KERNEL_H
#define FERRY_LAUNCH_KERNEL_H

#include "ferry/plugin.h"
#include "libomptarget/launch/Geometry.h"
#include "libomptarget/launch/LlvmRuntime.h"

#include <vector>

namespace ferry {

/// Never changes, and lives as long as its Module.
struct Kernel {
  ferry_kernel *Handle = nullptr;
  const char *Name = nullptr;
  abi::KernelTraits Traits{}; ///< GPU kernels only, as is Limits.
  GridLimits Limits{};
  LlvmKernel Llvm{};
  std::vector<Kernel> Twins{}; ///< In the order of abi::Twin, with the same Name.
};

} // namespace ferry

#endif // FERRY_LAUNCH_KERNEL_H
