/// \file
/// The Level Zero loader, opened at run time, and its errors in plain words.
#ifndef FERRY_PLUGINS_LEVEL_ZERO_LOADER_H
#define FERRY_PLUGINS_LEVEL_ZERO_LOADER_H

#include "ferry/plugin.h"

#include <level_zero/ze_api.h>
#include <memory>
#include <tuple>
#include <type_traits>

// All are in version 1.2 of the API.
// clang-format off
#define FERRY_LEVEL_ZERO_FUNCTIONS(X) \
  X(zeCommandListAppendBarrier) \
  X(zeCommandListAppendLaunchKernel) \
  X(zeCommandListAppendMemoryCopy) \
  X(zeCommandListAppendMemoryFill) \
  X(zeCommandListCreateImmediate) \
  X(zeCommandListDestroy) \
  X(zeCommandListReset) \
  X(zeContextCreate) \
  X(zeContextDestroy) \
  X(zeDeviceCanAccessPeer) \
  X(zeDeviceGet) \
  X(zeDeviceGetCommandQueueGroupProperties) \
  X(zeDeviceGetComputeProperties) \
  X(zeDeviceGetGlobalTimestamps) \
  X(zeDeviceGetMemoryAccessProperties) \
  X(zeDeviceGetMemoryProperties) \
  X(zeDeviceGetModuleProperties) \
  X(zeDeviceGetProperties) \
  X(zeDeviceGetStatus) \
  X(zeDeviceGetSubDevices) \
  X(zeDriverGet) \
  X(zeDriverGetExtensionProperties) \
  X(zeDriverGetProperties) \
  X(zeEventCreate) \
  X(zeEventDestroy) \
  X(zeEventHostReset) \
  X(zeEventHostSynchronize) \
  X(zeEventPoolCreate) \
  X(zeEventPoolDestroy) \
  X(zeEventQueryKernelTimestamp) \
  X(zeEventQueryStatus) \
  X(zeInit) \
  X(zeKernelCreate) \
  X(zeKernelDestroy) \
  X(zeKernelGetProperties) \
  X(zeKernelSetArgumentValue) \
  X(zeKernelSetGroupSize) \
  X(zeKernelSetIndirectAccess) \
  X(zeMemAllocDevice) \
  X(zeMemAllocHost) \
  X(zeMemAllocShared) \
  X(zeMemFree) \
  X(zeMemGetAddressRange) \
  X(zeMemGetAllocProperties) \
  X(zeModuleBuildLogDestroy) \
  X(zeModuleBuildLogGetString) \
  X(zeModuleCreate) \
  X(zeModuleDestroy) \
  X(zeModuleGetGlobalPointer) \
  X(zeModuleGetNativeBinary)
// clang-format on

namespace ferry::plugins::ze {

struct LoaderFunctions {
// NOLINTNEXTLINE(bugprone-macro-parentheses): Name is being declared.
#define FERRY_DECLARE(Name) decltype(&::Name) Name;
  FERRY_LEVEL_ZERO_FUNCTIONS(FERRY_DECLARE)
#undef FERRY_DECLARE
};

/// Valid once openLoader has succeeded. The library is never closed.
extern LoaderFunctions Api;

/// Loads the loader and starts its GPU drivers. FERRY_NOT_FOUND means no loader or no GPU.
ferry_status openLoader();

/// Records that there is no GPU, and returns FERRY_NOT_FOUND.
ferry_status explainAbsence();

/// Records why Action, a phrase that follows "cannot", failed.
[[gnu::cold]] ferry_status explain(ze_result_t Result, const char *Action);

inline ferry_status check(ze_result_t Result, const char *Action) {
  return Result == ZE_RESULT_SUCCESS ? FERRY_OK : explain(Result, Action);
}

/// A handle that the function Destroy of Api releases. If that fails the object stays, and
/// nobody can do anything about it.
template <auto Destroy> struct Destroyer {
  template <typename Handle> void operator()(Handle Object) const { (Api.*Destroy)(Object); }
};
template <typename Handle, auto Destroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<Destroy>>;

/// Destroys Child now. Parent must outlive it, so if that fails, Parent is never destroyed.
template <auto Destroy, typename Object, typename Holder>
void destroyBefore(std::unique_ptr<Object, Destroyer<Destroy>> &Child, Holder &Parent) {
  if (Child && (Api.*Destroy)(Child.release()) != ZE_RESULT_SUCCESS)
    std::ignore = Parent.release();
}

/// Calls a function whose last parameter receives a new handle, and gives the handle to Owner.
template <typename Holder, typename Function, typename... Types>
ze_result_t create(Holder &Owner, Function Callee, Types... Arguments) {
  typename Holder::pointer Handle = nullptr;
  ze_result_t Result = Callee(Arguments..., &Handle);
  if (Result == ZE_RESULT_SUCCESS)
    Owner.reset(Handle);
  return Result;
}

} // namespace ferry::plugins::ze

#endif // FERRY_PLUGINS_LEVEL_ZERO_LOADER_H
