/// \file
/// Keeps freed memory of one kind for reuse, because the driver's allocator is slow.
#ifndef FERRY_DEVICE_MEMORYPOOL_H
#define FERRY_DEVICE_MEMORYPOOL_H

#include "libomptarget/plugin/Plugin.h"

#include <array>
#include <map>
#include <mutex>
#include <vector>

namespace ferry {

/// Small blocks are carved from slabs, one size class to a slab. Large blocks and empty slabs are
/// cached whole, and the oldest go first. The pool never touches the memory, and calls neither the
/// driver nor the heap in steady state. Any thread may call any function.
class MemoryPool {
public:
  static constexpr size_t ClassCount = 40;

  struct Limits {
    size_t LargestPooled; ///< Larger requests go straight to the driver.
    size_t CachedBytes;
    bool KeepsLeastSlabs = true; ///< One for each size class, beside CachedBytes.
  };

  MemoryPool(Plugin Driver, ferry_device *Device, ferry_memory_kind Kind, Limits Bounds)
      : Driver(Driver), Device(Device), Kind(Kind), Bounds(Bounds) {}
  ~MemoryPool();
  MemoryPool(const MemoryPool &) = delete;
  MemoryPool &operator=(const MemoryPool &) = delete;

  /// Aligned to 256, or to the power of two that holds a smaller Size. If the driver has no memory,
  /// trim and try again.
  llvm::Expected<void *> allocate(size_t Size);
  /// Size is the one given to allocate.
  void release(void *Address, size_t Size);
  /// Gives back all that is not in use.
  void trim();

private:
  struct Block {
    void *Address;
    size_t Bytes;
  };
  struct Slab {
    Block Memory;
    uint32_t Capacity;
    uint32_t Carved = 0;         ///< Pieces from here on have never been used.
    std::vector<uint32_t> Freed; ///< Pieces below Carved that are free again.
    size_t OpenIndex = 0;        ///< Its place in SizeClass::Open, unless it is full.
    uint32_t used() const { return Carved - Freed.size(); }
  };
  struct SizeClass {
    std::vector<Slab *> Open; ///< The slabs that have a free piece.
    size_t SlabCount = 0;
    void open(Slab &Member);
    void close(Slab &Member);
  };

  bool isPooled(size_t Size) const;
  llvm::Expected<void *> takePiece(size_t Class);
  void returnPiece(void *Address, size_t Class);
  llvm::Error addSlab(size_t Class);
  void retire(Slab &Empty, SizeClass &Owner);
  llvm::Expected<void *> takeBlock(size_t Bytes);
  void returnBlock(Block Freed);
  void evictOldest();
  llvm::Expected<void *> allocateFromDriver(size_t Bytes);
  void releaseToDriver(void *Address);

  const Plugin Driver;
  ferry_device *const Device;
  const ferry_memory_kind Kind;
  const Limits Bounds;

  std::mutex Mutex;
  std::array<SizeClass, ClassCount> Classes;
  std::map<void *, Slab> Slabs;
  std::vector<Block> Cached; ///< Oldest first.
  size_t CachedBytes = 0;
};

} // namespace ferry

#endif // FERRY_DEVICE_MEMORYPOOL_H
