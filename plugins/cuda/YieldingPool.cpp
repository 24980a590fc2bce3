#include "plugins/cuda/YieldingPool.h"

#include "plugins/cuda/Objects.h"

namespace ferry::plugins::cuda {

CUresult YieldingPool::open(CUdevice Gpu) {
  if (!Stream)
    if (CUresult Result = Driver.cuStreamCreate(&Stream, CU_STREAM_NON_BLOCKING))
      return Result;
  const CUmemPoolProps Properties{.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                                  .location = {CU_MEM_LOCATION_TYPE_DEVICE, Gpu}};
  if (CUresult Result = Driver.cuMemPoolCreate(&Pool, &Properties))
    return Result;
  cuuint64_t MostIdleBytes = 64 << 20; // Other processes cannot take it back.
  return Driver.cuMemPoolSetAttribute(Pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &MostIdleBytes);
}

CUresult YieldingPool::allocate(CUdevice Gpu, size_t Size, CUdeviceptr *Block) {
  const std::scoped_lock Held(Lock);
  if (!Pool)
    if (CUresult Result = open(Gpu))
      return Result;
  if (CUresult Result = Driver.cuMemAllocFromPoolAsync(Block, Size, Pool, Stream))
    return Result;
  const CUresult Result = Driver.cuStreamSynchronize(Stream);
  if (Result)
    Driver.cuMemFreeAsync(*Block, Stream);
  return Result;
}

// The driver yields a block only once the host has waited for its release.
CUresult YieldingPool::release(CUdeviceptr Block) {
  const std::scoped_lock Held(Lock);
  const CUresult Result = Driver.cuMemFreeAsync(Block, Stream);
  return Result ? Result : Driver.cuStreamSynchronize(Stream);
}

CUresult YieldingPool::trim() {
  const std::scoped_lock Held(Lock);
  return Pool ? Driver.cuMemPoolTrimTo(Pool, 0) : CUDA_SUCCESS;
}

void YieldingPool::close(const Context &Primary) {
  if (Stream)
    call(Primary, Driver.cuStreamDestroy_v2, Stream);
  if (Pool)
    call(Primary, Driver.cuMemPoolDestroy, Pool);
}

} // namespace ferry::plugins::cuda
