/// \file
/// OpenMP's routines for allocating device memory and for asking what is mapped.
#include "libomptarget/api/Association.h"
#include "libomptarget/api/Exports.h"
#include "libomptarget/api/RoutineFailure.h"
#include "libomptarget/process/Process.h"
#include "libomptarget/process/Tracing.h"

#include <cstdlib>

using namespace ferry;

// libomp's.
extern "C" {
extern const uintptr_t omp_default_mem_space;
int32_t __kmpc_global_thread_num(const clang::Location *Where);
uintptr_t __kmpc_init_allocator(int32_t Thread, uintptr_t Space, int TraitCount, void *Traits);
}

namespace {

uintptr_t addressOf(const void *Pointer) { return reinterpret_cast<uintptr_t>(Pointer); }

/// Reports what a routine has done with device memory since Began.
void traceMemory(const Routine &Call, trace::Kind What, OffloadDevice &Target, uint64_t Began,
                 const void *OnHost, const void *OnDevice, size_t Size) {
  const RoutineScope Within(Call);
  trace::Event Done = trace::makeEvent(What, Target.hardware().facts());
  Done.HostAddress = addressOf(OnHost);
  Done.DeviceAddress = addressOf(OnDevice);
  Done.Bytes = Size;
  Done.OnHost = trace::since(Began);
  trace::beginUntimed(Done);
  trace::endUntimed(Done);
}

/// A failure gives null, as OpenMP says. Programs probe for free memory, so its lack is not news.
void *allocate(const Routine &Call, ferry_memory_kind Kind, size_t Size, int Number) {
  const AtWork Busy;
  OffloadDevice *Target = deviceForRoutine(Call.Name, Number);
  if (Size == 0)
    return nullptr;
  if (!Target)
    return std::malloc(Size);
  const uint64_t Began = trace::isOn() ? trace::now() : 0;
  void *Address = nullptr;
  llvm::Error Err = Target->hardware().allocateTracked(Kind, Size).moveInto(Address);
  if (hasKind(Err, ErrorKind::OutOfMemory))
    llvm::consumeError(std::move(Err));
  else
    statusOf(Call, std::move(Err));
  if (trace::isOn() && Address)
    traceMemory(Call, trace::Kind::Allocate, *Target, Began, nullptr, Address, Size);
  return Address;
}

void release(const Routine &Call, void *Address, int Number) {
  if (!Address)
    return;
  const AtWork Busy;
  OffloadDevice *Target = deviceForRoutine(Call.Name, Number);
  if (!Target)
    return std::free(Address);
  const uint64_t Began = trace::isOn() ? trace::now() : 0;
  size_t Size = 0;
  if (llvm::Error Err = Target->hardware().releaseTracked(Address, &Size))
    fail(nullptr, Call.Name, std::move(Err));
  if (trace::isOn())
    traceMemory(Call, trace::Kind::Free, *Target, Began, nullptr, Address, Size);
}

void *mappedAddress(OffloadDevice &Target, const void *Host) {
  const AtWork Busy;
  Workspace::Lease Space = Workspace::take();
  if (uintptr_t Copy = Target.data().translate(*Space->Work.Slot, addressOf(Host)))
    return reinterpret_cast<void *>(Copy);
  return Target.isUnified() ? const_cast<void *>(Host) : nullptr;
}

} // namespace

llvm::Error ferry::associate(const Routine &Call, OffloadDevice &Target, const void *Host,
                             const void *OnDevice, size_t Size) {
  if (!Host || !OnDevice || addressOf(Host) + Size <= addressOf(Host))
    return makeError("cannot map an empty range, or to or from a null pointer");
  if (llvm::Error Err = Target.data().associate(HostRange::of(Host, Size), addressOf(OnDevice),
                                                {nullptr, Call.CodeAddress}))
    return Err;
  if (trace::isOn())
    traceMemory(Call, trace::Kind::Associate, Target, 0, Host, OnDevice, Size);
  return llvm::Error::success();
}

llvm::Error ferry::disassociate(const Routine &Call, OffloadDevice &Target, const void *Host) {
  const void *OnDevice = trace::isOn() ? mappedAddress(Target, Host) : nullptr;
  if (llvm::Error Err = Target.data().disassociate(addressOf(Host)))
    return Err;
  if (trace::isOn())
    traceMemory(Call, trace::Kind::Disassociate, Target, 0, Host, OnDevice, 0);
  return llvm::Error::success();
}

void *omp_target_alloc(size_t Size, int Device) {
  return allocate(FERRY_THIS_ROUTINE, FERRY_MEMORY_DEVICE, Size, Device);
}

void omp_target_free(void *Address, int Device) { release(FERRY_THIS_ROUTINE, Address, Device); }

// Clang 22's omp.h renumbered the default memory space, and an older libomp asserts on the new
// number. The variable holds the one that the libomp in this process knows.
FERRY_EXPORT uintptr_t omp_init_allocator(uintptr_t Space, int TraitCount, void *Traits) {
  constexpr uintptr_t DefaultSpaceOfClang22 = 99;
  return __kmpc_init_allocator(__kmpc_global_thread_num(nullptr),
                               Space == DefaultSpaceOfClang22 ? omp_default_mem_space : Space,
                               TraitCount, Traits);
}

// libomp's allocators for target memory call these.
FERRY_EXPORT void *llvm_omp_target_alloc_device(size_t Size, int Device) {
  return allocate(FERRY_THIS_ROUTINE, FERRY_MEMORY_DEVICE, Size, Device);
}
FERRY_EXPORT void llvm_omp_target_free_device(void *Address, int Device) {
  release(FERRY_THIS_ROUTINE, Address, Device);
}

FERRY_EXPORT void *llvm_omp_target_alloc_host(size_t Size, int Device) {
  return allocate(FERRY_THIS_ROUTINE, FERRY_MEMORY_PINNED, Size, Device);
}
FERRY_EXPORT void llvm_omp_target_free_host(void *Address, int Device) {
  release(FERRY_THIS_ROUTINE, Address, Device);
}

FERRY_EXPORT void *llvm_omp_target_alloc_shared(size_t Size, int Device) {
  return allocate(FERRY_THIS_ROUTINE, FERRY_MEMORY_MANAGED, Size, Device);
}
FERRY_EXPORT void llvm_omp_target_free_shared(void *Address, int Device) {
  release(FERRY_THIS_ROUTINE, Address, Device);
}

// And these, for allocators with the `pinned` trait.
FERRY_EXPORT void *llvm_omp_target_lock_mem(void *Address, size_t Size, int Device) {
  const AtWork Busy;
  if (OffloadDevice *Target = deviceForRoutine(__func__, Device))
    Target->hardware().lock(Address, Address, Size);
  return Address;
}

// libomp names the default device, which may have changed since the lock.
FERRY_EXPORT void llvm_omp_target_unlock_mem(void *Address, int /*Device*/) {
  const AtWork Busy;
  for (const std::unique_ptr<OffloadDevice> &Each : runtime().knownDevices())
    if (Each->hardware().isStarted())
      Each->hardware().unlock(Address);
}

int omp_target_is_present(const void *Address, int Device) {
  OffloadDevice *Target = deviceForRoutine(__func__, Device);
  return Address && (!Target || mappedAddress(*Target, Address));
}

int omp_target_is_accessible(const void *Address, size_t Size, int Device) {
  OffloadDevice *Target = deviceForRoutine(__func__, Device);
  return Address && (!Target || Target->hardware().canAddress(Address, Size));
}

void *omp_get_mapped_ptr(const void *Address, int Device) {
  OffloadDevice *Target = deviceForRoutine(__func__, Device);
  return Target ? mappedAddress(*Target, Address) : const_cast<void *>(Address);
}

int omp_target_associate_ptr(const void *Host, const void *OnDevice, size_t Size,
                             size_t DeviceOffset, int Device) {
  OffloadDevice *Target = deviceForRoutine(__func__, Device);
  if (!Target || !OnDevice)
    return RoutineFailed;
  const AtWork Busy;
  const void *Copy = static_cast<const char *>(OnDevice) + DeviceOffset;
  llvm::Error Err = associate(FERRY_THIS_ROUTINE, *Target, Host, Copy, Size);
  // Making the same association again has no effect.
  if (Err && Size > 0 && mappedAddress(*Target, Host) == Copy) {
    llvm::consumeError(std::move(Err));
    return 0;
  }
  return statusOf(FERRY_THIS_ROUTINE, std::move(Err));
}

int omp_target_disassociate_ptr(const void *Host, int Device) {
  OffloadDevice *Target = deviceForRoutine(__func__, Device);
  if (!Target)
    return RoutineFailed;
  const AtWork Busy;
  return statusOf(FERRY_THIS_ROUTINE, disassociate(FERRY_THIS_ROUTINE, *Target, Host));
}

// For the host version of a region, which has no dynamic shared memory.
FERRY_EXPORT void *llvm_omp_target_dynamic_shared_alloc() { return nullptr; }
FERRY_EXPORT void *llvm_omp_get_dynamic_shared() { return nullptr; }
