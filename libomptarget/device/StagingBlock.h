/// \file
/// A piece of a queue's pinned staging area.
#ifndef FERRY_DEVICE_STAGINGBLOCK_H
#define FERRY_DEVICE_STAGINGBLOCK_H

#include <cstddef>
#include <memory>

namespace ferry {

struct StagingChunk;

/// Pinned bytes from Queue::stage, aligned to 64, with any content. Move-only. Destroying one
/// counts as a use of its queue.
class StagingBlock {
public:
  StagingBlock() = default;

  std::byte *data() const { return Chunk ? Data : nullptr; }
  size_t size() const { return Chunk ? Size : 0; }
  explicit operator bool() const { return Chunk != nullptr; }

private:
  friend class StagingArea;
  struct Releaser {
    void operator()(StagingChunk *Chunk) const;
  };
  StagingBlock(StagingChunk &Chunk, std::byte *Data, size_t Size)
      : Chunk(&Chunk), Data(Data), Size(Size) {}

  std::unique_ptr<StagingChunk, Releaser> Chunk;
  std::byte *Data = nullptr;
  size_t Size = 0;
};

} // namespace ferry

#endif // FERRY_DEVICE_STAGINGBLOCK_H
