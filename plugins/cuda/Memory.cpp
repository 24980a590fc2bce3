/// \file
/// Allocates and pins memory, and tells which memory a GPU can reach.
#include "base/Failure.h"
#include "plugins/cuda/Objects.h"

namespace ferry::plugins::cuda {
namespace {

ferry_status allocate(ferry_device *Device, ferry_memory_kind Kind, size_t Size, void **Address) {
  size_t Bytes = std::max<size_t>(Size, 1);
  CUdeviceptr Block = 0;
  CUresult Result = call(Device->Primary, [&] {
    if (Kind == FERRY_MEMORY_PINNED)
      return Driver.cuMemHostAlloc(Address, Bytes,
                                   CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
    if (Kind == FERRY_MEMORY_MANAGED)
      return Driver.cuMemAllocManaged(&Block, Bytes, CU_MEM_ATTACH_GLOBAL);
    if (Kind == FERRY_MEMORY_YIELDING)
      return Device->Yielding.allocate(Device->Handle, Bytes, &Block);
    return Driver.cuMemAlloc_v2(&Block, Bytes);
  });
  // Only the size can be an invalid value here.
  if (Result == CUDA_ERROR_OUT_OF_MEMORY || Result == CUDA_ERROR_INVALID_VALUE)
    return fail(FERRY_OUT_OF_MEMORY, "out of memory: the driver cannot allocate %zu bytes", Size);
  if (Kind != FERRY_MEMORY_PINNED)
    *Address = toPointer(Block);
  return check(Result, "allocate memory");
}

ferry_status release(ferry_device *Device, ferry_memory_kind Kind, void *Address) {
  const CUresult Result = call(Device->Primary, [&] {
    if (Kind == FERRY_MEMORY_PINNED)
      return Driver.cuMemFreeHost(Address);
    if (Kind == FERRY_MEMORY_YIELDING)
      return Device->Yielding.release(toDevice(Address));
    return Driver.cuMemFree_v2(toDevice(Address));
  });
  return checkRelease(Result, "free memory");
}

ferry_status trim(ferry_device *Device) {
  return checkRelease(call(Device->Primary, [&] { return Device->Yielding.trim(); }),
                      "free idle memory");
}

ferry_status pin(ferry_device *Device, void *Address, size_t Size) {
  return check(call(Device->Primary, Driver.cuMemHostRegister_v2, Address, Size,
                    CU_MEMHOSTREGISTER_PORTABLE),
               "pin host memory");
}

ferry_status unpin(ferry_device *Device, void *Address) {
  return checkRelease(call(Device->Primary, Driver.cuMemHostUnregister, Address),
                      "unpin host memory");
}

/// The block of the driver's that holds a whole range.
struct Holder {
  unsigned Type = 0;     ///< A CUmemorytype, or 0 if there is no such block.
  CUdeviceptr Alias = 0; ///< The range's address for this device's kernels, if it has one.
};

Holder findHolder(ferry_device *Device, const void *Address, size_t Size) {
  std::array Attributes = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
                           CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE};
  Holder Found;
  CUdeviceptr Begin = 0;
  size_t Bytes = 0;
  std::array<void *, 4> Values = {&Found.Type, &Found.Alias, &Begin, &Bytes};
  if (call(Device->Primary, Driver.cuPointerGetAttributes, Attributes.size(), Attributes.data(),
           Values.data(), toDevice(Address)))
    return {};
  size_t Offset = toDevice(Address) - Begin;
  return Offset < Bytes && Size <= Bytes - Offset ? Found : Holder{};
}

int isPinned(ferry_device *Device, const void *Address, size_t Size) {
  return findHolder(Device, Address, Size).Type == CU_MEMORYTYPE_HOST;
}

int canAddress(ferry_device *Device, const void *Address, size_t Size) {
  Holder Found = findHolder(Device, Address, Size);
  return Found.Type != 0 && Found.Alias == toDevice(Address);
}

/// The driver copies between GPUs without peer access, which is for the program to enable: it is an
/// error to do that twice.
int reachPeer(ferry_device *Device, ferry_device *Peer) {
  int IsLinked = 0;
  return Driver.cuDeviceCanAccessPeer(&IsLinked, Device->Handle, Peer->Handle) == CUDA_SUCCESS &&
         IsLinked;
}

} // namespace

void addMemoryFunctions(ferry_plugin &Table) {
  Table.allocate = allocate;
  Table.release = release;
  Table.trim = trim;
  Table.pin = pin;
  Table.unpin = unpin;
  Table.isPinned = isPinned;
  Table.canAddress = canAddress;
  Table.reachPeer = reachPeer;
}

} // namespace ferry::plugins::cuda
