/// \file
/// What lies behind the handles of the plugin table for NVIDIA GPUs.
#ifndef FERRY_PLUGINS_CUDA_OBJECTS_H
#define FERRY_PLUGINS_CUDA_OBJECTS_H

#include "plugins/cuda/Driver.h"
#include "plugins/cuda/Timers.h"
#include "plugins/cuda/Waiting.h"
#include "plugins/cuda/YieldingPool.h"

#include <atomic>
#include <map>
#include <memory>
#include <mutex>

struct ferry_device {
  int32_t Index = 0;
  CUdevice Handle = 0;
  ferry::plugins::cuda::Context Primary;
  ferry::plugins::cuda::DeviceClock Clock;
  ferry::plugins::cuda::YieldingPool Yielding;
};

struct ferry_kernel {
  CUfunction Handle = nullptr;
  ferry_module *Module = nullptr;
  /// The dynamic shared memory that the driver has been told to allow. Raised under Module->Lock.
  std::atomic<uint32_t> SharedBytes = 0;
};

struct ferry_module {
  CUmodule Handle = nullptr;
  ferry_device *Device = nullptr;
  bool Prints = false;
  std::mutex Lock; ///< Guards Kernels.
  std::map<CUfunction, ferry_kernel> Kernels;
};

/// Aligned so that the queues of two threads share no cache line.
struct alignas(64) ferry_queue {
  CUstream Handle = nullptr;
  ferry::plugins::cuda::Context Primary;
  int32_t DeviceIndex = 0;
  bool IsExposed = false; ///< The program may have added work at any time.
  bool EndsWithKernel = false;
  bool IsBorrowed = false; ///< The stream is the program's.
  bool HasWork = false;
  bool MayHavePrinted = false;
  ferry::plugins::cuda::QueueTiming Timing;
  ferry::plugins::cuda::Forecast Work;
};

struct ferry_event {
  CUevent Handle = nullptr;
  ferry::plugins::cuda::Context Primary;
};

namespace ferry::plugins::cuda {

inline CUdeviceptr toDevice(const void *Address) { return reinterpret_cast<CUdeviceptr>(Address); }

inline void *toPointer(CUdeviceptr Address) { return reinterpret_cast<void *>(Address); }

/// Calls a driver function with Primary current, unless the program has reset the GPU.
template <typename Function, typename... Types>
CUresult call(const Context &Primary, Function Callee, Types... Arguments) {
  if (Primary.wasReset()) [[unlikely]]
    return CUDA_ERROR_CONTEXT_IS_DESTROYED;
  return Primary.run([&] { return Callee(Arguments...); });
}

/// Hands Object to the caller if the driver made its handle.
template <typename Type>
ferry_status publish(CUresult Result, const char *Action, std::unique_ptr<Type> &Object,
                     Type **Out) {
  if (Result == CUDA_SUCCESS)
    *Out = Object.release();
  return check(Result, Action);
}

ferry_status raiseSharedBytes(ferry_kernel *Kernel, uint32_t Bytes);

/// A team gets more than 48 KiB of shared memory, its static part included, only on request.
inline ferry_status allowSharedBytes(ferry_kernel *Kernel, uint32_t Bytes) {
  if (Bytes <= Kernel->SharedBytes.load(std::memory_order_acquire)) [[likely]]
    return FERRY_OK;
  return raiseSharedBytes(Kernel, Bytes);
}

/// Each sets the members of Table that one source file implements.
void addDeviceFunctions(ferry_plugin &Table);
void addModuleFunctions(ferry_plugin &Table);
void addMemoryFunctions(ferry_plugin &Table);
void addQueueFunctions(ferry_plugin &Table);
void addTimerFunctions(ferry_plugin &Table);

} // namespace ferry::plugins::cuda

#endif // FERRY_PLUGINS_CUDA_OBJECTS_H
