/// \file
/// The fake driver's memory.
#include "test/plugins/fake-cuda/Machine.h"

#include <cstdlib>

namespace fake {
namespace {

CUresult finishAllWork() {
  for (CUstream Stream : machine().Streams)
    if (Stream->Context == Current)
      Stream->Work->runUntil(Stream->Work->end());
  return Current->Fault;
}

struct Range {
  unsigned MemoryType;
  CUdeviceptr Begin;
  size_t Size;
};

/// All zeros for memory that the driver does not know.
Range rangeAround(CUdeviceptr Address) {
  if (deviceBytes(Address, 1)) {
    const auto &[Begin, Found] = *std::prev(machine().Blocks.upper_bound(Address));
    return {Found.Kind == Memory::Pinned ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE, Begin,
            Found.Size};
  }
  for (const auto &[Pages, Size] : machine().Registered)
    if (auto Begin = reinterpret_cast<CUdeviceptr>(Pages); Address - Begin < Size)
      return {CU_MEMORYTYPE_HOST, Begin, Size};
  return {};
}

} // namespace

CUresult allocate(Memory Kind, size_t Size, CUdeviceptr *Address) {
  constexpr size_t GarbageBytes = size_t{16} << 20;
  if (Size == 0)
    return CUDA_ERROR_INVALID_VALUE;
  const bool IsCounted = Kind == Memory::Device || Kind == Memory::Pooled;
  size_t Used = IsCounted ? Current->UsedBytes : 0;
  void *Bytes = nullptr;
  if ((Kind != Memory::Global && Kind != Memory::Pinned && Size > machine().MemoryBytes - Used) ||
      posix_memalign(&Bytes, 256, Size) != 0)
    return CUDA_ERROR_OUT_OF_MEMORY;
  std::memset(Bytes, 0xcd, std::min(Size, GarbageBytes));
  Current->UsedBytes += IsCounted ? Size : 0;
  bool HostCanRead = Kind == Memory::Pinned || Kind == Memory::Managed;
  *Address = reinterpret_cast<CUdeviceptr>(Bytes) | (HostCanRead ? 0 : DeviceTag);
  machine().Blocks[*Address] = {Current, Kind, static_cast<char *>(Bytes), Size};
  return CUDA_SUCCESS;
}

CUresult release(CUdeviceptr Address, std::initializer_list<Memory> Kinds) {
  auto Found = machine().Blocks.find(Address);
  if (Found == machine().Blocks.end() || std::ranges::count(Kinds, Found->second.Kind) == 0)
    return CUDA_ERROR_INVALID_VALUE;
  const Block &Freed = Found->second;
  CUresult Result = Freed.Kind == Memory::Pooled ? Current->Fault : finishAllWork();
  Freed.Context->FreedToPool += Freed.Kind == Memory::Pooled ? Freed.Size : 0;
  Freed.Context->UsedBytes -= Freed.Kind == Memory::Device ? Freed.Size : 0;
  std::free(Freed.Bytes);
  machine().Blocks.erase(Found);
  return Result;
}

char *deviceBytes(CUdeviceptr Address, size_t Size) {
  auto After = machine().Blocks.upper_bound(Address);
  if (After == machine().Blocks.begin())
    return nullptr;
  const auto &[Begin, Found] = *std::prev(After);
  if ((Begin & DeviceTag) && Found.Context != Current &&
      !(isListed("FAKE_CUDA_PEERS", Current->Index) &&
        isListed("FAKE_CUDA_PEERS", Found.Context->Index)))
    return nullptr;
  size_t Offset = Address - Begin;
  return Offset < Found.Size && Size <= Found.Size - Offset ? Found.Bytes + Offset : nullptr;
}

} // namespace fake

using namespace fake;

CUresult cuMemAlloc(CUdeviceptr *Out, size_t Size) {
  return inContext(__func__, Current, detail("bytes", Size),
                   [&] { return allocate(Memory::Device, Size, Out); });
}

CUresult cuMemGetInfo(size_t *Free, size_t *Total) {
  return inContext(__func__, Current, "", [&] {
    *Total = machine().MemoryBytes;
    return answer(Free, *Total - Current->UsedBytes);
  });
}

CUresult cuMemAllocManaged(CUdeviceptr *Out, size_t Size, unsigned /*Flags*/) {
  return inContext(__func__, Current, detail("bytes", Size),
                   [&] { return allocate(Memory::Managed, Size, Out); });
}

CUresult cuMemHostAlloc(void **Out, size_t Size, unsigned /*Flags*/) {
  return inContext(__func__, Current, detail("bytes", Size), [&] {
    CUdeviceptr Address = 0;
    if (CUresult Result = allocate(Memory::Pinned, Size, &Address))
      return Result;
    return answer(Out, deviceBytes(Address, Size));
  });
}

CUresult cuMemFree(CUdeviceptr Address) {
  return inContext(__func__, Current, "",
                   [&] { return release(Address, {Memory::Device, Memory::Managed}); });
}

CUresult cuMemFreeHost(void *Address) {
  return inContext(__func__, Current, "", [&] {
    return release(reinterpret_cast<CUdeviceptr>(Address), {Memory::Pinned});
  });
}

CUresult cuMemPoolCreate(CUmemoryPool *Out, const CUmemPoolProps *Properties) {
  return inContext(__func__, Current, "", [&] {
    return Properties->location.id == Current->Index
               ? answer(Out, reinterpret_cast<CUmemoryPool>(Current))
               : CUDA_ERROR_INVALID_VALUE;
  });
}

CUresult cuMemPoolSetAttribute(CUmemoryPool Pool, CUmemPool_attribute /*Attribute*/,
                               void * /*Value*/) {
  return inContext(__func__, reinterpret_cast<CUcontext>(Pool), "", [] { return CUDA_SUCCESS; });
}

CUresult cuMemPoolTrimTo(CUmemoryPool Pool, size_t /*Kept*/) {
  return inContext(__func__, reinterpret_cast<CUcontext>(Pool), "", [] { return CUDA_SUCCESS; });
}

CUresult cuMemPoolDestroy(CUmemoryPool Pool) {
  return inContext(__func__, reinterpret_cast<CUcontext>(Pool), "", [] { return CUDA_SUCCESS; });
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr *Out, size_t Size, CUmemoryPool Pool,
                                 CUstream /*Stream*/) {
  return inContext(__func__, reinterpret_cast<CUcontext>(Pool), detail("bytes", Size),
                   [&] { return allocate(Memory::Pooled, Size, Out); });
}

CUresult cuMemFreeAsync(CUdeviceptr Address, CUstream Stream) {
  return inContext(__func__, Stream->Context, "",
                   [&] { return release(Address, {Memory::Pooled}); });
}

CUresult cuMemHostRegister(void *Address, size_t Size, unsigned /*Flags*/) {
  return inContext(__func__, Current, detail("bytes", Size), [&] {
    const auto *Begin = static_cast<const char *>(Address);
    for (const auto &[Other, OtherSize] : machine().Registered)
      if (Begin < Other + OtherSize && Other < Begin + Size)
        return CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
    return answer(&machine().Registered[Begin], Size);
  });
}

CUresult cuMemHostUnregister(void *Address) {
  return inContext(__func__, Current, "", [&] {
    if (machine().Registered.erase(static_cast<const char *>(Address)) == 0)
      return CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED;
    return finishAllWork();
  });
}

CUresult cuPointerGetAttributes(unsigned Count, CUpointer_attribute *Attributes, void **Values,
                                CUdeviceptr Address) {
  return inContext(__func__, Current, "", [&] {
    Range Found = rangeAround(Address);
    for (unsigned Index = 0; Index < Count; ++Index) {
      if (Attributes[Index] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
        *static_cast<unsigned *>(Values[Index]) = Found.MemoryType;
      else if (Attributes[Index] == CU_POINTER_ATTRIBUTE_DEVICE_POINTER)
        *static_cast<CUdeviceptr *>(Values[Index]) = Found.MemoryType ? Address : 0;
      else if (Attributes[Index] == CU_POINTER_ATTRIBUTE_RANGE_START_ADDR)
        *static_cast<CUdeviceptr *>(Values[Index]) = Found.Begin;
      else if (Attributes[Index] == CU_POINTER_ATTRIBUTE_RANGE_SIZE)
        *static_cast<size_t *>(Values[Index]) = Found.Size;
      else
        return CUDA_ERROR_INVALID_VALUE;
    }
    return CUDA_SUCCESS;
  });
}
