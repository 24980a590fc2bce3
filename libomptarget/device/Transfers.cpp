#include "libomptarget/device/Transfers.h"

#include "libomptarget/device/Device.h"
#include "libomptarget/device/ParallelCopy.h"

#include <algorithm>
#include <array>
#include <bit>

namespace ferry {
namespace {

constexpr size_t MaxSingleBlockBytes = 1 << 20;
constexpr size_t RingLength = 3;
constexpr size_t MinRingChunkBytes = 1 << 20;
constexpr size_t MaxRingChunkBytes = 4 << 20;
/// Beyond this many downloads, waiting for them is cheaper than searching them for each upload.
constexpr size_t MaxSearchedDownloads = 64;

} // namespace

/// Cuts a transfer into chunks, which take turns in the blocks.
struct Transfers::Ring {
  size_t Size;
  size_t ChunkBytes;
  std::array<StagingBlock, RingLength> Blocks;

  size_t chunks() const { return (Size + ChunkBytes - 1) / ChunkBytes; }
  size_t offset(size_t Chunk) const { return Chunk * ChunkBytes; }
  size_t bytes(size_t Chunk) const { return std::min(ChunkBytes, Size - offset(Chunk)); }
  std::byte *block(size_t Chunk) const { return Blocks[Chunk % RingLength].data(); }
};

llvm::Error Transfers::copy(ferry_direction Direction, std::byte *Destination,
                            const std::byte *Source, size_t Size) {
  const bool IsUpload = Direction == FERRY_TO_DEVICE;
  const auto CopyUnpinned = IsUpload ? &Transfers::uploadUnpinned : &Transfers::downloadUnpinned;
  if (Size < PinCache::MinBytes)
    return (this->*CopyUnpinned)(Destination, Source, Size);

  const HostRange Range = HostRange::of(IsUpload ? Source : Destination, Size);
  if (llvm::Error Err = awaitDownloadsInto(Range))
    return Err;
  for (Segment &Part : plan(Range)) {
    const size_t Offset = Part.Range.Begin - Range.Begin;
    if (llvm::Error Err =
            Part.IsPinned
                ? copyPinned(Direction, Destination + Offset, Source + Offset, Part)
                : (this->*CopyUnpinned)(Destination + Offset, Source + Offset, Part.Range.size()))
      return Err;
  }
  return llvm::Error::success();
}

void Transfers::finish(bool Succeeded) {
  if (Succeeded)
    for (const Download &Arrived : Downloads)
      if (Arrived.Staged)
        parallelCopy(Arrived.Destination.address(), Arrived.Staged.data(), Arrived.Staged.size());
  Downloads.clear();
  PinsInUse.clear();
}

llvm::SmallVector<Segment, 3> Transfers::plan(HostRange Range) {
  const Device &Target = Owner.device();
  if (PinCache *Pins = Target.pins())
    return Pins->plan(Target.plugin(), Target.handle(), Range);
  llvm::SmallVector<Segment, 3> Whole;
  Whole.push_back({Range});
  return Whole;
}

/// Staging reads and writes host memory outside the queue's order, which would show if two copies
/// touched the same bytes.
llvm::Error Transfers::awaitDownloadsInto(HostRange Range) {
  const auto Overlaps = [&](const Download &Other) { return Other.Destination.overlaps(Range); };
  if (Downloads.size() > MaxSearchedDownloads || std::ranges::any_of(Downloads, Overlaps))
    return Owner.wait();
  return llvm::Error::success();
}

llvm::Error Transfers::copyPinned(ferry_direction Direction, void *Destination, const void *Source,
                                  Segment &Part) {
  if (Part.Use)
    PinsInUse.push_back(std::move(Part.Use));
  if (Direction == FERRY_TO_HOST)
    Downloads.push_back({Part.Range});
  return Owner.copy(Direction, Destination, Source, Part.Range.size());
}

llvm::Error Transfers::uploadUnpinned(std::byte *Destination, const std::byte *Source,
                                      size_t Size) {
  if (llvm::Error Err = awaitDownloadsInto(HostRange::of(Source, Size)))
    return Err;
  if (Size > MaxSingleBlockBytes)
    return uploadThroughRing(Destination, Source, Size);

  llvm::Expected<StagingBlock> Block = Owner.stage(Size);
  if (!Block)
    return Block.takeError();
  parallelCopy(Block->data(), Source, Size);
  return Owner.uploadStaged(Destination, Block->data(), Size);
}

llvm::Error Transfers::downloadUnpinned(std::byte *Destination, const std::byte *Source,
                                        size_t Size) {
  if (Size > MaxSingleBlockBytes)
    return downloadThroughRing(Destination, Source, Size);

  llvm::Expected<StagingBlock> Block = Owner.stage(Size);
  if (!Block)
    return Block.takeError();
  if (llvm::Error Err = Owner.downloadStaged(Block->data(), Source, Size))
    return Err;
  Downloads.push_back({HostRange::of(Destination, Size), std::move(*Block)});
  return llvm::Error::success();
}

llvm::Expected<Transfers::Ring> Transfers::makeRing(size_t Size) {
  while (RingEvents.size() < RingLength) {
    llvm::Expected<Event> Fresh = Event::create(Owner.device());
    if (!Fresh)
      return Fresh.takeError();
    RingEvents.push_back(std::move(*Fresh));
  }

  // The first and last chunks overlap with nothing, so there should be many.
  Ring Result{Size, std::clamp(std::bit_floor(Size / 16), MinRingChunkBytes, MaxRingChunkBytes)};
  for (size_t Index = 0; Index < std::min(RingLength, Result.chunks()); ++Index) {
    llvm::Expected<StagingBlock> Block = Owner.stage(Result.ChunkBytes);
    if (!Block)
      return Block.takeError();
    Result.Blocks[Index] = std::move(*Block);
  }
  return Result;
}

llvm::Error Transfers::uploadThroughRing(std::byte *Destination, const std::byte *Source,
                                         size_t Size) {
  llvm::Expected<Ring> Chunks = makeRing(Size);
  if (!Chunks)
    return Chunks.takeError();

  for (size_t Chunk = 0; Chunk < Chunks->chunks(); ++Chunk) {
    Event &BlockSent = RingEvents[Chunk % RingLength];
    if (Chunk >= RingLength)
      if (llvm::Error Err = BlockSent.wait())
        return Err;
    const size_t Offset = Chunks->offset(Chunk);
    const size_t Bytes = Chunks->bytes(Chunk);
    parallelCopy(Chunks->block(Chunk), Source + Offset, Bytes);
    if (llvm::Error Err = Owner.uploadStaged(Destination + Offset, Chunks->block(Chunk), Bytes))
      return Err;
    if (llvm::Error Err = Owner.record(BlockSent))
      return Err;
  }
  // Frees the ring for the next array, since more pinned memory costs far more than this wait.
  return Owner.wait();
}

llvm::Error Transfers::downloadThroughRing(std::byte *Destination, const std::byte *Source,
                                           size_t Size) {
  llvm::Expected<Ring> Chunks = makeRing(Size);
  if (!Chunks)
    return Chunks.takeError();

  size_t Requested = 0;
  for (size_t Chunk = 0; Chunk < Chunks->chunks(); ++Chunk) {
    for (; Requested < std::min(Chunk + RingLength, Chunks->chunks()); ++Requested) {
      if (llvm::Error Err =
              Owner.downloadStaged(Chunks->block(Requested), Source + Chunks->offset(Requested),
                                   Chunks->bytes(Requested)))
        return Err;
      if (llvm::Error Err = Owner.record(RingEvents[Requested % RingLength]))
        return Err;
    }
    if (llvm::Error Err = RingEvents[Chunk % RingLength].wait())
      return Err;
    parallelCopy(Destination + Chunks->offset(Chunk), Chunks->block(Chunk), Chunks->bytes(Chunk));
  }
  return Owner.wait();
}

} // namespace ferry
