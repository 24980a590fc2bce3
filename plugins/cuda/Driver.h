/// \file
/// The CUDA driver, opened at run time, and its errors in plain words.
#ifndef FERRY_PLUGINS_CUDA_DRIVER_H
#define FERRY_PLUGINS_CUDA_DRIVER_H

#include "ferry/plugin.h"

#include <cuda.h>
#include <string>

// Versioned names are spelled out, so that a newer cuda.h cannot select a function that a CUDA 12
// driver lacks. A name is looked up as it is written here.
// clang-format off
#define FERRY_CUDA_FUNCTIONS(X) \
  X(cuCtxGetCurrent) \
  X(cuCtxGetId) \
  X(cuCtxGetLimit) \
  X(cuCtxSetCurrent) \
  X(cuCtxSetLimit) \
  X(cuDeviceCanAccessPeer) \
  X(cuDeviceGet) \
  X(cuDeviceGetAttribute) \
  X(cuDeviceGetCount) \
  X(cuDeviceGetName) \
  X(cuDeviceGetUuid_v2) \
  X(cuDevicePrimaryCtxRelease_v2) \
  X(cuDevicePrimaryCtxRetain) \
  X(cuDeviceTotalMem_v2) \
  X(cuEventCreate) \
  X(cuEventDestroy_v2) \
  X(cuEventElapsedTime) \
  X(cuEventQuery) \
  X(cuEventRecord) \
  X(cuEventSynchronize) \
  X(cuFuncGetAttribute) \
  X(cuFuncSetAttribute) \
  X(cuGetErrorName) \
  X(cuGetErrorString) \
  X(cuInit) \
  X(cuLaunchKernel) \
  X(cuLaunchKernelEx) \
  X(cuMemAllocFromPoolAsync) \
  X(cuMemAllocManaged) \
  X(cuMemAlloc_v2) \
  X(cuMemGetInfo_v2) \
  X(cuMemFreeAsync) \
  X(cuMemFreeHost) \
  X(cuMemFree_v2) \
  X(cuMemHostAlloc) \
  X(cuMemHostRegister_v2) \
  X(cuMemHostUnregister) \
  X(cuMemPoolCreate) \
  X(cuMemPoolDestroy) \
  X(cuMemPoolSetAttribute) \
  X(cuMemPoolTrimTo) \
  X(cuMemcpyDtoDAsync_v2) \
  X(cuMemcpyDtoHAsync_v2) \
  X(cuMemcpyHtoDAsync_v2) \
  X(cuMemsetD8Async) \
  X(cuModuleGetFunction) \
  X(cuModuleGetGlobal_v2) \
  X(cuModuleLoadData) \
  X(cuModuleLoadDataEx) \
  X(cuModuleUnload) \
  X(cuOccupancyMaxActiveBlocksPerMultiprocessor) \
  X(cuPointerGetAttributes) \
  X(cuStreamCreate) \
  X(cuStreamDestroy_v2) \
  X(cuStreamQuery) \
  X(cuStreamSynchronize) \
  X(cuStreamWaitEvent) \
  X(cuThreadExchangeStreamCaptureMode)
// clang-format on

namespace ferry::plugins::cuda {

struct DriverFunctions {
// NOLINTNEXTLINE(bugprone-macro-parentheses): Name is being declared.
#define FERRY_DECLARE(Name) decltype(&::Name) Name;
  FERRY_CUDA_FUNCTIONS(FERRY_DECLARE)
#undef FERRY_DECLARE
  int Version; ///< 1000 * major + 10 * minor.
};

/// Valid once openDriver has succeeded. The library is never closed.
extern DriverFunctions Driver;

/// Loads and initialises the driver. FERRY_NOT_FOUND means no driver or no GPU.
ferry_status openDriver();

/// As nvidia-smi gives it, such as "580.65.06 (CUDA 13.0)".
std::string driverRelease();

/// Records why Action, a phrase that follows "cannot", failed.
[[gnu::cold]] ferry_status explain(CUresult Result, const char *Action);

inline ferry_status check(CUresult Result, const char *Action) {
  return Result == CUDA_SUCCESS ? FERRY_OK : explain(Result, Action);
}

/// As check, but a resource that went with its context has been released: after a fault, in a
/// forked child, or once the driver has shut down at exit.
ferry_status checkRelease(CUresult Result, const char *Action);

/// A primary context. `run` makes it current around a call that returns a CUresult.
///
/// The CUDA runtime takes its current device from the thread's context, so the program's own is
/// put back. Having none means device 0 to the runtime, so that device's context may stay.
struct Context {
  CUcontext Handle = nullptr;
  unsigned long long Id = 0;
  bool IsRuntimeDefault = false;

  /// cudaDeviceReset keeps the handle, but not the streams, modules and memory.
  bool wasReset() const {
    unsigned long long Now = Id;
    return Driver.cuCtxGetId(Handle, &Now) == CUDA_ERROR_CONTEXT_IS_DESTROYED || Now != Id;
  }

  /// By default an allocation or a wait fails while any thread captures a graph, and spoils that.
  template <typename Function> CUresult run(Function Call) const {
    CUstreamCaptureMode Mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    if (CUresult Result = Driver.cuThreadExchangeStreamCaptureMode(&Mode))
      return Result;
    const CUresult Result = whileCurrent(Call);
    Driver.cuThreadExchangeStreamCaptureMode(&Mode);
    return Result;
  }

private:
  template <typename Function> CUresult whileCurrent(Function Call) const {
    CUcontext Previous = nullptr;
    if (CUresult Result = Driver.cuCtxGetCurrent(&Previous))
      return Result;
    if (Previous == Handle) [[likely]]
      return Call();
    if (CUresult Result = Driver.cuCtxSetCurrent(Handle))
      return Result;
    CUresult Result = Call();
    if (Previous || !IsRuntimeDefault)
      Driver.cuCtxSetCurrent(Previous);
    return Result;
  }
};

} // namespace ferry::plugins::cuda

#endif // FERRY_PLUGINS_CUDA_DRIVER_H
