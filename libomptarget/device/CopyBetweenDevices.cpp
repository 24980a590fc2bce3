#include "libomptarget/device/Device.h"

#include <algorithm>

namespace ferry {
namespace {

constexpr size_t ChunkBytes = 4 << 20;

/// One chunk comes down from the source while the one before goes up to the destination.
llvm::Error relay(Queue &Up, std::byte *Destination, Queue &Down, const std::byte *Source,
                  size_t Size) {
  const size_t BlockBytes = std::min(Size, ChunkBytes);
  llvm::Expected<StagingBlock> Blocks = Down.stage(2 * BlockBytes);
  if (!Blocks)
    return Blocks.takeError();
  // Memory is pinned only for the plugin that allocated it.
  const auto Upload =
      Up.device().plugin() == Down.device().plugin() ? &Queue::uploadStaged : &Queue::upload;

  for (size_t Offset = 0, Turn = 0; Offset < Size; Offset += BlockBytes, Turn ^= 1) {
    std::byte *Block = Blocks->data() + Turn * BlockBytes;
    const size_t Bytes = std::min(BlockBytes, Size - Offset);
    llvm::Error Fetched = Down.waitAfter(Down.downloadStaged(Block, Source + Offset, Bytes));
    if (llvm::Error Err = Up.waitAfter(std::move(Fetched)))
      return Err;
    if (llvm::Error Err = (Up.*Upload)(Destination + Offset, Block, Bytes))
      return Up.waitAfter(std::move(Err));
  }
  return Up.wait();
}

bool reaches(const Device &Reader, const Device &Peer) {
  const Plugin &Driver = Reader.plugin();
  return Driver == Peer.plugin() && Reader.options().uses(Trick::Peers) && Driver->reachPeer &&
         Driver->reachPeer(Reader.handle(), Peer.handle());
}

} // namespace

llvm::Error copyBetweenDevices(Device &To, void *Destination, Device &From, const void *Source,
                               size_t Size) {
  llvm::Expected<Queue &> Up = To.queue();
  if (!Up)
    return Up.takeError();
  if (&To == &From)
    return Up->waitAfter(Up->copyWithinDevice(Destination, Source, Size));

  llvm::Expected<Queue &> Down = From.queue();
  if (!Down)
    return Down.takeError();
  if (reaches(To, From)) {
    if (llvm::Error Err = Down->wait())
      return Err;
    return Up->waitAfter(Up->copyWithinDevice(Destination, Source, Size));
  }
  return relay(*Up, static_cast<std::byte *>(Destination), *Down,
               static_cast<const std::byte *>(Source), Size);
}

} // namespace ferry
