/// \file
/// Finds, describes and starts GPUs.
#include "base/Failure.h"
#include "base/Sized.h"
#include "plugins/cuda/Inquiry.h"
#include "plugins/cuda/Objects.h"

#include <bit>
#include <cstdio>
#include <set>
#include <string>

namespace ferry::plugins::cuda {
namespace {

ferry_status discover(int32_t *Count) {
  static std::mutex Lock;
  static bool IsOpen = false;
  std::lock_guard Guard(Lock);
  *Count = 0;
  if (!IsOpen)
    if (ferry_status Status = openDriver())
      return Status;
  IsOpen = true;
  return check(Driver.cuDeviceGetCount(Count), "count the GPUs");
}

/// The driver does not tell this. A core is a lane for single-precision arithmetic.
uint32_t coresPerMultiprocessor(int Sm) {
  if (Sm == 60 || (Sm >= 70 && Sm <= 80))
    return 64;
  return Sm >= 50 && Sm < 130 ? 128 : 0;
}

ferry_status describe(int32_t Index, ferry_device_info *Out) {
  Inquiry Gpu(Index);
  int Sm = Gpu.sm();
  ferry_device_info Info = {
      .Kind = FERRY_DEVICE_GPU,
      .MemoryBytes = Gpu.memoryBytes(),
      .Multiprocessors = Gpu.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
      .WarpSize = Gpu.attribute(CU_DEVICE_ATTRIBUTE_WARP_SIZE),
      .MaxThreadsPerTeam = Gpu.attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
      .MaxTeams = Gpu.attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X),
      .CoresPerMultiprocessor = coresPerMultiprocessor(Sm),
      .Vendor = "nvidia",
      .NeedsWaits = !Gpu.attribute(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS)};
  Gpu.name(Info.Name, sizeof(Info.Name));
  std::snprintf(Info.Architecture, sizeof(Info.Architecture), "sm_%d", Sm);
  std::snprintf(Info.DriverVersion, sizeof(Info.DriverVersion), "%s", driverRelease().c_str());
  std::snprintf(Info.CompileFlags, sizeof(Info.CompileFlags), "--offload-arch=sm_%d", Sm);
  fillSized(Out, Info);
  return Gpu.status();
}

/// Spelled as nvidia-smi and CUDA_VISIBLE_DEVICES spell it.
ferry_status identify(int32_t Index, char *Name, size_t Size) {
  constexpr std::string_view Digits = "0123456789abcdef";
  Inquiry Gpu(Index);
  std::string Text = "GPU-xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
  for (auto Byte : std::bit_cast<std::array<uint8_t, sizeof(CUuuid)>>(Gpu.uuid()))
    for (int Digit : {Byte / 16, Byte % 16})
      Text[Text.find('x')] = Digits[Digit];
  std::snprintf(Name, Size, "%s", Text.c_str());
  return Gpu.status();
}

/// A query that fails reads as no, which must not take back a yes that a program relies on.
int sharesHostMemory(int32_t Index) {
  static std::mutex Lock;
  static auto &Sharing = *new std::set<int32_t>;
  std::lock_guard Guard(Lock);
  if (Inquiry(Index).attribute(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS))
    Sharing.insert(Index);
  return Sharing.contains(Index);
}

ferry_status openDevice(int32_t Index, ferry_device **Out) {
  auto Device = std::make_unique<ferry_device>();
  Device->Index = Index;
  Device->Primary.IsRuntimeDefault = Index == 0;
  CUresult Result = Driver.cuDeviceGet(&Device->Handle, Index);
  if (Result == CUDA_SUCCESS)
    Result = Driver.cuDevicePrimaryCtxRetain(&Device->Primary.Handle, Device->Handle);
  if (Result == CUDA_SUCCESS) {
    Result = Driver.cuCtxGetId(Device->Primary.Handle, &Device->Primary.Id);
    if (Result != CUDA_SUCCESS)
      Driver.cuDevicePrimaryCtxRelease_v2(Device->Handle);
  }
  return publish(Result, "start the GPU", Device, Out);
}

ferry_status closeDevice(ferry_device *Device) {
  std::unique_ptr<ferry_device> Owner(Device);
  Device->Clock.release(Device->Primary);
  Device->Yielding.close(Device->Primary);
  return checkRelease(Driver.cuDevicePrimaryCtxRelease_v2(Device->Handle), "stop the GPU");
}

ferry_status checkDevice(ferry_device *Device) {
  return Device->Primary.wasReset() ? explain(CUDA_ERROR_CONTEXT_IS_DESTROYED, "use the GPU")
                                    : FERRY_OK;
}

ferry_status freeMemory(ferry_device *Device, size_t *Bytes) {
  size_t Total = 0;
  return check(call(Device->Primary, Driver.cuMemGetInfo_v2, Bytes, &Total), "measure free memory");
}

/// The program's own kernels may need what it has set. And once one that calls malloc has run, the
/// driver refuses even the heap's present size.
CUresult raiseLimit(const ferry_device &Device, CUlimit Limit, size_t Bytes) {
  size_t Now = 0;
  const CUresult Result = call(Device.Primary, Driver.cuCtxGetLimit, &Now, Limit);
  return Result || Now >= Bytes ? Result : call(Device.Primary, Driver.cuCtxSetLimit, Limit, Bytes);
}

ferry_status setStackSize(ferry_device *Device, size_t Bytes) {
  CUresult Result = raiseLimit(*Device, CU_LIMIT_STACK_SIZE, Bytes);
  if (Result == CUDA_ERROR_INVALID_VALUE || Result == CUDA_ERROR_OUT_OF_MEMORY)
    return fail(FERRY_OUT_OF_MEMORY,
                "the GPU cannot give every thread a stack of %zu bytes; lower "
                "LIBOMPTARGET_STACK_SIZE",
                Bytes);
  return check(Result, "set the stack size");
}

ferry_status setHeapSize(ferry_device *Device, size_t Bytes) {
  return check(raiseLimit(*Device, CU_LIMIT_MALLOC_HEAP_SIZE, Bytes),
               "give the heap the size in LIBOMPTARGET_HEAP_SIZE");
}

} // namespace

void addDeviceFunctions(ferry_plugin &Table) {
  Table.discover = discover;
  Table.describe = describe;
  Table.identify = identify;
  Table.sharesHostMemory = sharesHostMemory;
  Table.openDevice = openDevice;
  Table.closeDevice = closeDevice;
  Table.setStackSize = setStackSize;
  Table.setHeapSize = setHeapSize;
  Table.checkDevice = checkDevice;
  Table.freeMemory = freeMemory;
}

} // namespace ferry::plugins::cuda
