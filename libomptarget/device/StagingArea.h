/// \file
/// The pinned memory through which one queue's copies pass.
#ifndef FERRY_DEVICE_STAGINGAREA_H
#define FERRY_DEVICE_STAGINGAREA_H

#include "libomptarget/device/StagingBlock.h"

#include "llvm/Support/Error.h"

#include <list>

namespace ferry {

class Queue;
class StagingArea;

struct StagingChunk {
  StagingArea *Area = nullptr;
  std::byte *Data = nullptr;
  size_t Bytes = 0;
  size_t Used = 0;
  size_t LiveBlocks = 0;
};

/// Hands out blocks by bumping a pointer. A chunk is reused once it has no live block and the queue
/// is idle. The area keeps one small chunk, and returns the others to the device's pinned pool.
class StagingArea {
public:
  explicit StagingArea(Queue &Owner) : Owner(Owner) {}
  ~StagingArea();
  StagingArea(const StagingArea &) = delete;
  StagingArea &operator=(const StagingArea &) = delete;

  /// Waits for the queue if that keeps the area from growing without bound.
  llvm::Expected<StagingBlock> allocate(size_t Size);
  /// Takes back what is unused, unless the queue has work.
  void recycle();

private:
  llvm::Expected<StagingChunk &> chunkWithRoom(size_t Bytes);
  llvm::Expected<StagingChunk &> addChunk(size_t Bytes);

  Queue &Owner;
  std::list<StagingChunk> Chunks;
  std::list<StagingChunk> SpareNodes; ///< Spares the heap when chunks come and go.
  StagingChunk *Current = nullptr;    ///< Serves the small blocks.
  size_t HeldBytes = 0;
};

} // namespace ferry

#endif // FERRY_DEVICE_STAGINGAREA_H
