#include "plugins/level_zero/Device.h"

#include "abi/SpirvImage.h"
#include "base/Failure.h"

#include <map>

using namespace ferry;
using namespace ferry::plugins::ze;

namespace {

constexpr size_t Alignment = 256;

/// Guards the open devices and their counts of users. Opening is brief: what takes time, such as
/// building modules and command lists, comes later and in parallel.
std::mutex OpenLock;
auto &OpenDevices = *new std::map<int32_t, ferry_device *>;

ze_result_t shareContext(ze_driver_handle_t Driver, ferry_device::SharedContext &Into) {
  for (const auto &[Index, Device] : OpenDevices)
    if (Device->Target.Driver == Driver) {
      Into = Device->Context;
      return ZE_RESULT_SUCCESS;
    }
  ze_context_desc_t Wanted{ZE_STRUCTURE_TYPE_CONTEXT_DESC};
  Owned<ze_context_handle_t, &LoaderFunctions::zeContextDestroy> Fresh;
  ze_result_t Result = create(Fresh, Api.zeContextCreate, Driver, &Wanted);
  Into = std::move(Fresh);
  return Result;
}

abi::SpirvFault faultIn(uint32_t *Word) {
  return Word ? abi::SpirvFault{std::atomic_ref(*Word).load()} : abi::SpirvFault::None;
}

} // namespace

ferry_status ferry_device::open(const Gpu &Target, int32_t Index, ferry_device **Out) {
  std::lock_guard Guard(OpenLock);
  if (!OpenDevices.contains(Index)) {
    SharedContext Context;
    if (ze_result_t Result = shareContext(Target.Driver, Context))
      return explain(Result, "start the GPU");
    OpenDevices[Index] = new ferry_device(Target, Index, std::move(Context));
  }
  *Out = OpenDevices[Index];
  ++(*Out)->Users;
  return FERRY_OK;
}

ferry_status ferry_device::close() {
  std::lock_guard Guard(OpenLock);
  if (--Users == 0)
    delete OpenDevices.extract(Index).mapped();
  return FERRY_OK;
}

ferry_device::ferry_device(const Gpu &Target, int32_t Index, SharedContext Shared)
    : Target(Target), Index(Index), Context(std::move(Shared)),
      PlainMarks(Context.get(), Target.Handle, 0),
      TimedMarks(Context.get(), Target.Handle, ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP), Time(Target) {}

ferry_device::~ferry_device() {
  if (Fault)
    release(Fault);
}

ferry_status ferry_device::allocate(ferry_memory_kind Kind, size_t Size, void **Address) const {
  const ze_relaxed_allocation_limits_exp_desc_t Relaxed{
      .stype = ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC,
      .flags = ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE};
  bool IsLarge = Size > Target.General.maxMemAllocSize && Target.AllowsLargeBlocks;
  const void *Extension = IsLarge ? &Relaxed : nullptr;
  ze_device_mem_alloc_desc_t OnDevice{ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC, Extension};
  ze_host_mem_alloc_desc_t OnHost{ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
  size_t Bytes = std::max<size_t>(Size, 1);

  ze_result_t Result = ZE_RESULT_SUCCESS;
  if (Kind == FERRY_MEMORY_DEVICE) {
    Result =
        Api.zeMemAllocDevice(Context.get(), &OnDevice, Bytes, Alignment, Target.Handle, Address);
  } else if (Kind == FERRY_MEMORY_MANAGED) {
    Result = Api.zeMemAllocShared(Context.get(), &OnDevice, &OnHost, Bytes, Alignment,
                                  Target.Handle, Address);
  } else {
    OnHost.pNext = Extension;
    Result = Api.zeMemAllocHost(Context.get(), &OnHost, Bytes, Alignment, Address);
  }
  if (Result == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY ||
      Result == ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY || Result == ZE_RESULT_ERROR_UNSUPPORTED_SIZE)
    return fail(FERRY_OUT_OF_MEMORY, "out of memory: the driver cannot allocate %zu bytes", Size);
  return check(Result, "allocate memory");
}

ferry_status ferry_device::release(void *Address) const {
  ze_result_t Result = Api.zeMemFree(Context.get(), Address);
  // The memory went with the device, or with the driver at exit.
  if (Result == ZE_RESULT_ERROR_DEVICE_LOST || Result == ZE_RESULT_ERROR_UNINITIALIZED)
    return FERRY_OK;
  return check(Result, "free memory");
}

ze_memory_type_t ferry_device::typeOfHolder(const void *Address, size_t Size) const {
  ze_memory_allocation_properties_t Block{ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES};
  ze_device_handle_t Owner = nullptr;
  if (!Address || Api.zeMemGetAllocProperties(Context.get(), Address, &Block, &Owner) ||
      Block.type == ZE_MEMORY_TYPE_UNKNOWN || (Owner && Owner != Target.Handle))
    return ZE_MEMORY_TYPE_UNKNOWN;
  void *Begin = nullptr;
  size_t Bytes = 0;
  if (Api.zeMemGetAddressRange(Context.get(), Address, &Begin, &Bytes))
    return ZE_MEMORY_TYPE_UNKNOWN;
  size_t Offset = static_cast<const char *>(Address) - static_cast<const char *>(Begin);
  return Offset < Bytes && Size <= Bytes - Offset ? Block.type : ZE_MEMORY_TYPE_UNKNOWN;
}

bool ferry_device::reaches(const ferry_device &Peer) const {
  ze_bool_t IsLinked = false;
  return Context == Peer.Context &&
         !Api.zeDeviceCanAccessPeer(Target.Handle, Peer.Target.Handle, &IsLinked) && IsLinked;
}

ferry_status ferry_device::faultWord(uint32_t *&Word) {
  Word = Fault;
  if (Word)
    return FERRY_OK;
  void *Memory = nullptr;
  if (ferry_status Status = allocate(FERRY_MEMORY_PINNED, sizeof *Word, &Memory))
    return Status;
  auto *Fresh = new (Memory) uint32_t(0);
  if (!Fault.compare_exchange_strong(Word, Fresh))
    return release(Fresh);
  Word = Fresh;
  return FERRY_OK;
}

bool ferry_device::hasFaulted() const { return faultIn(Fault) != abi::SpirvFault::None; }

ferry_status ferry_device::checkFault() const {
  switch (faultIn(Fault)) {
  case abi::SpirvFault::None:
    return FERRY_OK;
  case abi::SpirvFault::Assertion:
    return fail(FERRY_KERNEL_FAULT, "an assertion failed in a kernel");
  default:
    return fail(FERRY_KERNEL_FAULT, "a kernel trapped or called abort");
  }
}
