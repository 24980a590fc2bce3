/// \file
/// Where a block of device memory comes from.
#ifndef FERRY_DEVICE_STORE_H
#define FERRY_DEVICE_STORE_H

#include <cstdint>

namespace ferry {

/// A program's own cudaMalloc cannot make Ferry give idle memory back, so beside it the common pool
/// keeps none, and regions use the other two.
enum class Store : uint8_t {
  Common,
  Parcels, ///< Blocks of abi::MaxParcelBytes. One slab of them stays.
  Yielding ///< The driver's pool, whose memory CUDA-aware MPI cannot send.
};

} // namespace ferry

#endif // FERRY_DEVICE_STORE_H
