#include "libomptarget/device/Ring.h"

#include "libomptarget/device/Device.h"
#include "libomptarget/device/ParallelCopy.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <emmintrin.h>
#include <thread>

namespace ferry {
namespace {

/// What a thread copies at a time.
constexpr size_t SliceBytes = 256 << 10;
constexpr size_t RingSlices = ParallelCopy::Window;
/// The device takes several slices in a call, as each call costs it a few microseconds.
constexpr size_t MostInBatch = 8;
constexpr size_t BatchesInFlight = 3;

/// As memcpy, but past the caches: the device is slow to fetch what a core has just written. In a
/// copy that goes round the ring, data has left the cores by then, and memcpy is a third faster.
/// To is aligned.
void streamCopy(std::byte *To, const std::byte *From, size_t Size) {
  size_t At = 0;
  for (; At + sizeof(__m128i) <= Size; At += sizeof(__m128i))
    _mm_stream_si128(reinterpret_cast<__m128i *>(To + At),
                     _mm_loadu_si128(reinterpret_cast<const __m128i *>(From + At)));
  std::memcpy(To + At, From + At, Size - At);
  _mm_sfence();
}

} // namespace

llvm::Error Ring::copy(ferry_direction Direction, std::byte *Destination, const std::byte *Source,
                       size_t Size) {
  const bool IsUpload = Direction == FERRY_TO_DEVICE;
  if (Owner.Observer)
    Owner.Observer->willStage(IsUpload ? Destination : Source);
  // On one CPU the driver's own staging is faster. It refuses a range that only starts pinned.
  if (const Device &Target = Owner.device();
      !ParallelCopy::hasHelpers() && Target.plugin()->isPinned &&
      !Target.plugin()->isPinned(Target.handle(), IsUpload ? Source : Destination, 1))
    return Owner.waitAfter(Owner.copy(Direction, Destination, Source, Size));

  while (Events.size() < BatchesInFlight) {
    llvm::Expected<Event> Fresh = Event::create(Owner.device());
    if (!Fresh)
      return Fresh.takeError();
    Events.push_back(std::move(*Fresh));
  }
  const size_t Slices = (Size + SliceBytes - 1) / SliceBytes;
  llvm::Expected<StagingBlock> Block =
      Owner.stage(std::min(std::bit_ceil(Slices), RingSlices) * SliceBytes);
  if (!Block)
    return Block.takeError();
  auto Place = [&](size_t Slice) { return Block->data() + Slice % RingSlices * SliceBytes; };
  auto CopySlice = [&](size_t Slice) {
    const size_t Offset = Slice * SliceBytes, Bytes = std::min(SliceBytes, Size - Offset);
    if (IsUpload && Slices <= RingSlices)
      streamCopy(Place(Slice), Source + Offset, Bytes);
    else if (IsUpload)
      std::memcpy(Place(Slice), Source + Offset, Bytes);
    else
      std::memcpy(Destination + Offset, Place(Slice), Bytes);
  };
  auto QueueSlices = [&](size_t First, size_t End) {
    const size_t Offset = First * SliceBytes, Bytes = std::min(End * SliceBytes, Size) - Offset;
    return IsUpload ? Owner.uploadStaged(Destination + Offset, Place(First), Bytes)
                    : Owner.downloadStaged(Place(First), Source + Offset, Bytes);
  };

  // The side that writes the ring may be one round ahead of the side that reads it.
  const size_t HostsLead = IsUpload ? RingSlices : 0, DevicesLead = RingSlices - HostsLead;
  // The first and the last batch overlap with nothing, so there should be many.
  const size_t Batch = std::clamp<size_t>(std::bit_floor(Slices / 8), 1, MostInBatch);
  const size_t Batches = (Slices + Batch - 1) / Batch;
  ParallelCopy Host(CopySlice);
  for (size_t Queued = 0, Moved = 0; IsUpload ? Queued < Batches : Host.done() < Slices;) {
    Host.allow(std::min(Moved * Batch + HostsLead, Slices));
    const size_t End = std::min((Queued + 1) * Batch, Slices);
    const bool IsReady = Queued < Batches && End <= Host.done() + DevicesLead;
    if (IsReady && Queued - Moved < BatchesInFlight) {
      if (llvm::Error Err = QueueSlices(Queued * Batch, End))
        return Err;
      if (llvm::Error Err = Owner.record(Events[Queued++ % BatchesInFlight]))
        return Err;
    } else if (!IsReady && Host.help()) {
      continue;
    } else if (Moved == Queued) {
      std::this_thread::yield();
    } else if (llvm::Error Err = Events[Moved++ % BatchesInFlight].wait()) {
      return Err;
    }
  }
  // Frees the ring for the next array, since more pinned memory costs far more than this wait.
  return Owner.wait();
}

} // namespace ferry
