#include "libomptarget/launch/DeviceHeap.h"

#include <algorithm>

namespace ferry {
namespace {

constexpr uint64_t LargestDefault = 2ULL << 30;
constexpr uint64_t SmallestHeap = 2 * abi::HeapHeaderBytes;

/// The header comes on top of a size that the user chose.
uint64_t wantedBytes(const Device &Owner) {
  if (std::optional<uint64_t> Chosen = Owner.options().HeapBytes)
    return std::min(*Chosen, UINT64_MAX / 2) + abi::HeapHeaderBytes;
  return std::min(LargestDefault, Owner.info().MemoryBytes / 8);
}

} // namespace

DeviceHeap::~DeviceHeap() {
  if (Range.Begin)
    Owner.release(Range.Begin, Range.Bytes);
}

llvm::Expected<abi::HeapRange> DeviceHeap::get(Queue &Through) {
  for (uint64_t Bytes = std::max(wantedBytes(Owner), SmallestHeap); !Range.Begin; Bytes /= 2) {
    llvm::Expected<void *> Memory = Owner.allocate(Bytes);
    if (llvm::Error Err = Memory.takeError()) {
      if (!hasKind(Err, ErrorKind::OutOfMemory) || Bytes / 2 < SmallestHeap)
        return withContext(std::move(Err), "cannot create the heap for malloc in device code");
      llvm::consumeError(std::move(Err));
      continue;
    }
    Range = {*Memory, Bytes};
    if (llvm::Error Err = Through.fill(Range.Begin, 0, abi::HeapHeaderBytes))
      return Err;
  }
  return Range;
}

} // namespace ferry
