#include "libomptarget/device/StagingArea.h"

#include "libomptarget/device/Device.h"

namespace ferry {
namespace {

constexpr size_t Alignment = 64;
constexpr size_t SmallChunkBytes = 256 << 10;
constexpr size_t MaxHeldBytes = 32 << 20;

} // namespace

void StagingBlock::Releaser::operator()(StagingChunk *Chunk) const {
  if (--Chunk->LiveBlocks == 0)
    Chunk->Area->recycle();
}

StagingArea::~StagingArea() {
  for (const StagingChunk &Chunk : Chunks)
    Owner.device().releaseOfKind(FERRY_MEMORY_PINNED, Chunk.Data, Chunk.Bytes);
}

llvm::Expected<StagingBlock> StagingArea::allocate(size_t Size) {
  llvm::Expected<StagingChunk &> Chunk = chunkWithRoom(Size);
  if (!Chunk)
    return Chunk.takeError();
  std::byte *Data = Chunk->Data + Chunk->Used;
  Chunk->Used += (Size + Alignment - 1) / Alignment * Alignment;
  ++Chunk->LiveBlocks;
  return StagingBlock(*Chunk, Data, Size);
}

llvm::Expected<StagingChunk &> StagingArea::chunkWithRoom(size_t Bytes) {
  if (Current && Bytes <= Current->Bytes - Current->Used)
    return *Current;
  if (HeldBytes > MaxHeldBytes)
    if (llvm::Error Err = Owner.wait())
      return Err;
  if (Bytes > SmallChunkBytes)
    return addChunk(Bytes);

  llvm::Expected<StagingChunk &> Fresh = addChunk(SmallChunkBytes);
  if (Fresh)
    Current = &*Fresh;
  return Fresh;
}

llvm::Expected<StagingChunk &> StagingArea::addChunk(size_t Bytes) {
  llvm::Expected<void *> Data = Owner.device().allocateOfKind(FERRY_MEMORY_PINNED, Bytes);
  if (!Data && Owner.hasPendingWork()) {
    // Finished work frees chunks.
    llvm::consumeError(Data.takeError());
    if (llvm::Error Err = Owner.wait())
      return Err;
    return addChunk(Bytes);
  }
  if (!Data)
    return Data.takeError();

  if (SpareNodes.empty())
    SpareNodes.emplace_back();
  Chunks.splice(Chunks.end(), SpareNodes, SpareNodes.begin());
  HeldBytes += Bytes;
  return Chunks.back() = {.Area = this, .Data = static_cast<std::byte *>(*Data), .Bytes = Bytes};
}

void StagingArea::recycle() {
  if (Owner.hasPendingWork())
    return;
  for (auto Next = Chunks.begin(); Next != Chunks.end();) {
    const auto Chunk = Next++;
    if (Chunk->LiveBlocks != 0)
      continue;
    Chunk->Used = 0;
    if (&*Chunk == Current)
      continue;
    Owner.device().releaseOfKind(FERRY_MEMORY_PINNED, Chunk->Data, Chunk->Bytes);
    HeldBytes -= Chunk->Bytes;
    SpareNodes.splice(SpareNodes.end(), Chunks, Chunk);
  }
}

} // namespace ferry
