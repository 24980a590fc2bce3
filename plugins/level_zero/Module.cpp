#include "plugins/level_zero/Module.h"

#include "base/Failure.h"
#include "plugins/level_zero/Queue.h"

#include <algorithm>

using namespace ferry;
using namespace ferry::plugins::ze;

ferry_status ferry_module::load(const void *Bytes, size_t Size) {
  Image Code;
  if (ferry_status Status = readImage(Device.Target, Bytes, Size, Code))
    return Status;
  if (ferry_status Status = buildModule(Device, Code, Handle))
    return Status;
  Prints = Code.Prints;
  return Code.CanFault ? connectFaultWord() : FERRY_OK;
}

ferry_status ferry_module::connectFaultWord() {
  void *Variable = nullptr;
  if (ferry_status Status = findGlobal(abi::FaultAddressName, &Variable, nullptr))
    return Status;
  uint32_t *Word = nullptr;
  if (ferry_status Status = Device.faultWord(Word))
    return Status;
  ferry_queue Queue(Device);
  if (ferry_status Status = Queue.open())
    return Status;
  if (ferry_status Status = Queue.copy(FERRY_TO_DEVICE, Variable, &Word, sizeof Word))
    return Status;
  const ferry_status Status = Queue.wait();
  if (Status != FERRY_OK && !Queue.drain())
    std::ignore = Handle.release(); // The copy may yet write to the module.
  return Status;
}

ferry_status ferry_module::findGlobal(const char *Name, void **Address, size_t *Size) const {
  size_t Unwanted = 0;
  ze_result_t Result =
      Api.zeModuleGetGlobalPointer(Handle.get(), Name, Size ? Size : &Unwanted, Address);
  // Older drivers give the second answer.
  if (Result == ZE_RESULT_ERROR_INVALID_GLOBAL_NAME || Result == ZE_RESULT_ERROR_INVALID_ARGUMENT)
    return fail(FERRY_NOT_FOUND, "the image has no variable '%s'", Name);
  return check(Result, "find a variable");
}

ferry_status ferry_module::findKernel(const char *Name, ferry_kernel **Kernel) {
  std::lock_guard Guard(Lock);
  auto [Entry, IsNew] = Kernels.try_emplace(Name, *this);
  if (IsNew)
    if (ferry_status Status = Entry->second.open(Name)) {
      Kernels.erase(Entry);
      return Status;
    }
  *Kernel = &Entry->second;
  return FERRY_OK;
}

ferry_kernel::~ferry_kernel() { destroyBefore(Handle, Module.Handle); }

ferry_status ferry_kernel::open(const char *Name) {
  ze_kernel_desc_t Wanted{.stype = ZE_STRUCTURE_TYPE_KERNEL_DESC, .pKernelName = Name};
  ze_result_t Result = create(Handle, Api.zeKernelCreate, Module.Handle.get(), &Wanted);
  if (Result == ZE_RESULT_ERROR_INVALID_KERNEL_NAME)
    return fail(FERRY_NOT_FOUND, "the image has no kernel '%s'", Name);
  if (Result == ZE_RESULT_SUCCESS)
    Result = Api.zeKernelGetProperties(Handle.get(), &Facts);
  // Addresses arrive as integers and inside mapped data, so the driver cannot tell which blocks
  // must be resident.
  if (Result == ZE_RESULT_SUCCESS)
    Result = Api.zeKernelSetIndirectAccess(Handle.get(), ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST |
                                                             ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE |
                                                             ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED);
  return check(Result, "load a kernel");
}

uint32_t ferry_kernel::maxThreads() const {
  const ze_device_compute_properties_t &Limits = Module.Device.Target.Compute;
  uint32_t Most = std::min(Limits.maxTotalGroupSize, Limits.maxGroupSizeX);
  // A kernel with many registers or narrow sub-groups has smaller teams.
  uint32_t Own = Facts.maxSubgroupSize * Facts.maxNumSubgroups;
  return Own ? std::min(Own, Most) : Most;
}

uint32_t ferry_kernel::residentTeams(uint32_t Threads) const {
  const Gpu &Target = Module.Device.Target;
  uint32_t Width = std::max(Facts.maxSubgroupSize, 1U);
  uint32_t PerCore = Target.subgroupsPerCore() / std::max((Threads + Width - 1) / Width, 1U);
  if (Facts.localMemSize)
    PerCore = std::min(PerCore, Target.Compute.maxSharedLocalMemory / Facts.localMemSize);
  return std::max(PerCore, 1U) * Target.cores();
}

ferry_kernel_info ferry_kernel::describe() const {
  return {.LocalBytes = Facts.privateMemSize + Facts.spillMemSize,
          .SharedBytes = Facts.localMemSize,
          .MaxThreadsPerMultiprocessor =
              Module.Device.Target.subgroupsPerCore() * Facts.maxSubgroupSize};
}

ze_result_t ferry_kernel::configure(const ferry_launch &Launch) {
  for (uint32_t Index = 0; Index < Facts.numKernelArgs; ++Index)
    if (ze_result_t Result = Api.zeKernelSetArgumentValue(
            Handle.get(), Index, Launch.ArgumentSizes[Index], Launch.Arguments[Index]))
      return Result;
  std::array<uint32_t, 3> Wanted = std::to_array(Launch.Threads);
  if (Wanted == TeamSize)
    return ZE_RESULT_SUCCESS;
  ze_result_t Result = Api.zeKernelSetGroupSize(Handle.get(), Wanted[0], Wanted[1], Wanted[2]);
  TeamSize = Result == ZE_RESULT_SUCCESS ? Wanted : decltype(TeamSize){};
  return Result;
}

ferry_status ferry_kernel::launch(ferry_queue &Queue, const ferry_launch &Launch) {
  if (Launch.SharedBytes)
    return fail(FERRY_UNSUPPORTED,
                "teams on Intel GPUs have no dynamic shared memory; remove ompx_dyn_cgroup_mem, "
                "and unset LIBOMPTARGET_SHARED_MEMORY_SIZE");
  if (Launch.ArgumentCount < Facts.numKernelArgs)
    return explain(ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX, "launch the kernel");
  std::lock_guard Guard(Lock);
  if (ze_result_t Result = configure(Launch))
    return explain(Result, "launch the kernel");
  return Queue.launch(Handle.get(), {Launch.Teams[0], Launch.Teams[1], Launch.Teams[2]},
                      Module.Prints);
}
