#include "libomptarget/device/Transfers.h"

#include "libomptarget/device/Device.h"

#include <algorithm>
#include <cstring>

namespace ferry {
namespace {

constexpr size_t MaxSingleBlockBytes = 512 << 10;
/// Beyond this many downloads, waiting for them is cheaper than searching them for each upload.
constexpr size_t MaxSearchedDownloads = 64;

} // namespace

llvm::Error Transfers::copy(ferry_direction Direction, std::byte *Destination,
                            const std::byte *Source, size_t Size) {
  const bool IsUpload = Direction == FERRY_TO_DEVICE;
  const auto CopyUnpinned = IsUpload ? &Transfers::uploadUnpinned : &Transfers::downloadUnpinned;
  const Device &Target = Owner.device();
  if (Size < Pins::MinBytes || !Target.usesPins())
    return (this->*CopyUnpinned)(Destination, Source, Size);

  const HostRange Range = HostRange::of(IsUpload ? Source : Destination, Size);
  if (llvm::Error Err = awaitDownloadsInto(Range))
    return Err;
  for (size_t Offset = 0; Offset < Size;) {
    Pins::Segment Part = Pins::all().firstSegment(Target.plugin(), Target.handle(),
                                                  {Range.Begin + Offset, Range.End});
    if (llvm::Error Err =
            Part.IsPinned
                ? copyPinned(Direction, Destination + Offset, Source + Offset, Part)
                : (this->*CopyUnpinned)(Destination + Offset, Source + Offset, Part.Range.size()))
      return Err;
    Offset += Part.Range.size();
  }
  return llvm::Error::success();
}

void Transfers::finish(bool Succeeded) {
  if (Succeeded)
    for (const Download &Arrived : Downloads)
      if (Arrived.Staged)
        std::memcpy(Arrived.Destination.address(), Arrived.Staged.data(), Arrived.Staged.size());
  Downloads.clear();
  PinsInUse.clear();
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
                                  Pins::Segment &Part) {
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
    return Long.copy(FERRY_TO_DEVICE, Destination, Source, Size);

  llvm::Expected<StagingBlock> Block = Owner.stage(Size);
  if (!Block)
    return Block.takeError();
  std::memcpy(Block->data(), Source, Size);
  return Owner.uploadStaged(Destination, Block->data(), Size);
}

llvm::Error Transfers::downloadUnpinned(std::byte *Destination, const std::byte *Source,
                                        size_t Size) {
  if (Size > MaxSingleBlockBytes) {
    if (llvm::Error Err = awaitDownloadsInto(HostRange::of(Destination, Size)))
      return Err;
    return Long.copy(FERRY_TO_HOST, Destination, Source, Size);
  }

  llvm::Expected<StagingBlock> Block = Owner.stage(Size);
  if (!Block)
    return Block.takeError();
  if (llvm::Error Err = Owner.downloadStaged(Block->data(), Source, Size))
    return Err;
  Downloads.push_back({HostRange::of(Destination, Size), std::move(*Block)});
  return llvm::Error::success();
}

} // namespace ferry
