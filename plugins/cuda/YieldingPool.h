/// \file
/// A memory pool of the driver's, which it empties before it lets a cudaMalloc fail.
#ifndef FERRY_PLUGINS_CUDA_YIELDINGPOOL_H
#define FERRY_PLUGINS_CUDA_YIELDINGPOOL_H

#include "plugins/cuda/Driver.h"

#include <mutex>

namespace ferry::plugins::cuda {

/// All but close need the GPU's context to be current. The first allocation makes the pool.
class YieldingPool {
public:
  CUresult allocate(CUdevice Gpu, size_t Size, CUdeviceptr *Block);
  CUresult release(CUdeviceptr Block);
  CUresult trim();
  void close(const Context &Primary);

private:
  CUresult open(CUdevice Gpu);

  std::mutex Lock;
  CUmemoryPool Pool = nullptr;
  CUstream Stream = nullptr; ///< Holds nothing but the pool's own operations.
};

} // namespace ferry::plugins::cuda

#endif // FERRY_PLUGINS_CUDA_YIELDINGPOOL_H
