/// \file
/// What a GPU image with LLVM 19's device runtime, in place of Ferry's, tells and expects.
#ifndef FERRY_IMAGE_LLVMABI_H
#define FERRY_IMAGE_LLVMABI_H

#include "abi/KernelAbi.h"

namespace ferry::llvm19 {

/// The value of the global DeviceEnvironmentName, which the host writes on loading an image.
struct DeviceEnvironment {
  uint32_t DebugKind;
  uint32_t DeviceCount;
  uint32_t DeviceNumber;
  uint32_t SharedBytes;
  uint64_t ClockFrequency;
  abi::FunctionTable Functions;
  uint64_t ResidentWarps;
};
static_assert(sizeof(DeviceEnvironment) == 48);
inline constexpr char DeviceEnvironmentName[] = "__omp_rtl_device_environment";

/// A global that LLVM 19's runtime always has, and 22's does not. Its pool is for AMD GPUs: on
/// NVIDIA's, malloc is the driver's.
inline constexpr char PoolTrackerName[] = "__omp_rtl_device_memory_pool_tracker";
/// A global of LLVM's C library for GPUs, whose calls wait for a server on the host.
inline constexpr char RpcClientName[] = "__llvm_libc_rpc_client";

enum class Mode : uint8_t {
  Generic = 1, ///< A warp of its own runs the team's code.
  Spmd = 2,
  GenericMadeSpmd = 3
};

/// The start of the global `<kernel><KernelEnvironmentSuffix>`, which `ompx_bare` kernels lack.
/// A bound of 0 or less is unknown.
struct KernelEnvironment {
  uint8_t UsesStateMachine;
  uint8_t MayNest;
  Mode Execution = Mode::Spmd;
  int32_t MinThreads;
  int32_t MaxThreads;
  int32_t MinTeams;
  int32_t MaxTeams;
  uint32_t SlotBytes; ///< Of the league's reduction, or 0.
  uint32_t Slots;
};
inline constexpr char KernelEnvironmentSuffix[] = "_kernel_environment";

/// What the first parameter of a kernel with a league reduction points to. The counts start at 0,
/// and the last team puts them back.
struct LaunchEnvironment {
  uint32_t TeamsCounted;
  uint32_t TeamsAdmitted;
  void *Slots;
};

} // namespace ferry::llvm19

#endif // FERRY_IMAGE_LLVMABI_H
