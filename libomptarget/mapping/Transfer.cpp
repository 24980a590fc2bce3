#include "libomptarget/mapping/Transfer.h"

#include "libomptarget/device/ParallelCopy.h"
#include "libomptarget/device/Queue.h"

#include "llvm/ADT/SmallVector.h"

#include <algorithm>
#include <cstring>

namespace ferry {
namespace {

/// Moving a gap of this size costs less than one more call to the driver.
constexpr size_t MaxGapBytes = 32 << 10;
/// A larger piece is better off alone, where the transfer engine can take it as it is.
constexpr size_t MaxMergedPieceBytes = 256 << 10;
/// Staging is used in windows of this size, and waited for when so many are in flight.
constexpr size_t WindowBytes = 4 << 20;
constexpr size_t MaxStagedBytes = 4 * WindowBytes;
/// Several threads fill or empty a large window, a slice at a time.
constexpr size_t SliceBytes = 64 << 10;
constexpr size_t LeastSharedBytes = 512 << 10;
static_assert(WindowBytes / SliceBytes <= ParallelCopy::Window);

void *pointerTo(uintptr_t Address) { return reinterpret_cast<void *>(Address); }

template <typename T> void sortByDevice(std::vector<T> &Elements) {
  // Planning mostly yields them in order already, or so within each of two blocks.
  const auto Rest = std::ranges::is_sorted_until(Elements, {}, &T::Device);
  if (Rest == Elements.end())
    return;
  std::ranges::rotate(Elements, Rest);
  if (!std::ranges::is_sorted(Elements, {}, &T::Device))
    std::ranges::sort(Elements, {}, &T::Device);
}

bool extendsRun(const Piece &Last, uintptr_t RunEnd, const Piece &Next) {
  if (Next.Device < RunEnd)
    return true;
  if (Next.Storage != Last.Storage || std::max(Last.Size, Next.Size) > MaxMergedPieceBytes)
    return false;
  return Next.Device == RunEnd || (Next.HasFreeMargins && Next.Device - RunEnd <= MaxGapBytes);
}

/// Calls Visit(Bytes, Offset, Size) for the part of a device range that Window holds, if any.
/// Offset counts from the start of the range.
template <typename F> void clip(const Mirror &Window, uintptr_t Device, size_t Size, F Visit) {
  uintptr_t Begin = std::max(Device, Window.Device);
  uintptr_t End = std::min(Device + Size, Window.end());
  if (Begin == Device && End == Device + Size) [[likely]] // The size may be a constant.
    Visit(Window.Bytes.data() + (Device - Window.Device), 0, Size);
  else if (Begin < End)
    Visit(Window.Bytes.data() + (Begin - Window.Device), Begin - Device, End - Begin);
}

void applyPatches(std::span<const Patch> Patches, const Mirror &Window) {
  auto First = std::ranges::partition_point(
      Patches, [&](const Patch &Each) { return Each.Device + sizeof Each.Value <= Window.Device; });
  for (auto Each = First; Each != Patches.end() && Each->Device < Window.end(); ++Each)
    clip(Window, Each->Device, sizeof Each->Value,
         [&](std::byte *Into, size_t Offset, size_t Size) {
           std::memcpy(Into, reinterpret_cast<const std::byte *>(&Each->Value) + Offset, Size);
         });
}

void scatter(const Run &Into, const Mirror &From) {
  applyPatches(Into.Patches, From);
  for (const Piece &Each : Into.Pieces)
    clip(From, Each.Device, Each.Size, [&](const std::byte *Bytes, size_t Offset, size_t Size) {
      std::memcpy(pointerTo(Each.Host + Offset), Bytes, Size);
    });
}

/// Takes at most Bytes off the front of Rest, with the pieces that reach into them.
Run takeFront(Run &Rest, size_t Bytes) {
  Run Front = Rest;
  if (Rest.End - Rest.Begin > Bytes) {
    Front.End = Rest.Begin + Bytes;
    auto Beyond = std::ranges::lower_bound(Rest.Pieces, Front.End, {}, &Piece::Device);
    Front.Pieces = {Rest.Pieces.begin(), Beyond};
    while (Rest.Pieces.front().end() <= Front.End)
      Rest.Pieces = Rest.Pieces.subspan(1);
  }
  Rest.Begin = Front.End;
  return Front;
}

/// Copy is gather or scatter.
void copyWindow(void (&Copy)(const Run &, const Mirror &), Run Rest, const StagingBlock &Staging) {
  const auto CopyPart = [&, Begin = Rest.Begin](const Run &Part) {
    Copy(Part, {Part.Begin, {Staging.data() + (Part.Begin - Begin), Part.End - Part.Begin}});
  };
  if (Rest.End - Rest.Begin < LeastSharedBytes)
    return CopyPart(Rest);
  std::array<Run, WindowBytes / SliceBytes> Slices;
  size_t Count = 0;
  while (Rest.Begin < Rest.End)
    Slices[Count++] = takeFront(Rest, SliceBytes);
  const auto CopySlice = [&](size_t Index) { CopyPart(Slices[Index]); };
  ParallelCopy(CopySlice).allow(Count);
}

/// Moves runs through a bounded amount of a queue's staging memory.
class Stager {
public:
  Stager(Queue &Through, ferry_direction Direction) : Through(Through), Direction(Direction) {}

  llvm::Error move(Run Rest) {
    if (Rest.isDirect())
      return moveDirectly(Rest.Pieces.front());
    while (Rest.Begin < Rest.End)
      if (llvm::Error Err = moveStaged(takeFront(Rest, WindowBytes)))
        return Err;
    return llvm::Error::success();
  }

  llvm::Error finish() {
    if (llvm::Error Err = Through.wait())
      return Err;
    for (const Arrival &Each : Arrivals)
      copyWindow(scatter, Each.Window, Each.Staging);
    Arrivals.clear();
    StagedBytes = 0;
    return llvm::Error::success();
  }

private:
  struct Arrival {
    Run Window;
    StagingBlock Staging;
  };

  llvm::Error moveDirectly(const Piece &Only) {
    if (Direction == FERRY_TO_DEVICE)
      return Through.upload(pointerTo(Only.Device), pointerTo(Only.Host), Only.Size);
    return Through.download(pointerTo(Only.Host), pointerTo(Only.Device), Only.Size);
  }

  llvm::Error moveStaged(const Run &Window) {
    size_t Size = Window.End - Window.Begin;
    if (StagedBytes + Size > MaxStagedBytes)
      if (llvm::Error Err = finish())
        return Err;
    llvm::Expected<StagingBlock> Staging = Through.stage(Size);
    if (!Staging)
      return Staging.takeError();
    StagedBytes += Size;
    if (Direction == FERRY_TO_DEVICE) {
      copyWindow(gather, Window, *Staging);
      return Through.uploadStaged(pointerTo(Window.Begin), Staging->data(), Size);
    }
    Arrivals.push_back({Window, std::move(*Staging)});
    return Through.downloadStaged(Arrivals.back().Staging.data(), pointerTo(Window.Begin), Size);
  }

  Queue &Through;
  const ferry_direction Direction;
  size_t StagedBytes = 0;
  llvm::SmallVector<Arrival, 4> Arrivals;
};

} // namespace

void Transfer::clear() {
  Pieces.clear();
  Patches.clear();
  Runs.clear();
}

void Transfer::merge() {
  sortByDevice(Pieces);
  sortByDevice(Patches);
  auto FirstPatch = Patches.cbegin();
  for (auto First = Pieces.cbegin(); First != Pieces.cend();) {
    uintptr_t End = First->end();
    auto Beyond = First + 1;
    for (; Beyond != Pieces.cend() && extendsRun(Beyond[-1], End, *Beyond); ++Beyond)
      End = std::max(End, Beyond->end());

    while (FirstPatch != Patches.cend() && FirstPatch->Device + sizeof(void *) <= First->Device)
      ++FirstPatch;
    auto PatchBeyond = std::find_if(FirstPatch, Patches.cend(),
                                    [&](const Patch &Each) { return Each.Device >= End; });
    Runs.push_back({First->Device, End, {First, Beyond}, {FirstPatch, PatchBeyond}});
    First = Beyond;
  }
}

void gather(const Run &From, const Mirror &Into) {
  for (const Piece &Each : From.Pieces)
    clip(Into, Each.Device, Each.Size, [&](std::byte *Bytes, size_t Offset, size_t Size) {
      std::memcpy(Bytes, pointerTo(Each.Host + Offset), Size);
    });
  applyPatches(From.Patches, Into);
}

llvm::Error sendToDevice(const Transfer &Work, Queue &Through) {
  Stager Sender(Through, FERRY_TO_DEVICE);
  for (const Run &Each : Work.Runs)
    if (llvm::Error Err = Sender.move(Each))
      return Err;
  return Sender.finish();
}

llvm::Error fetchToHost(const Transfer &Work, Queue &Through, const Mirror &Arrived) {
  Stager Fetcher(Through, FERRY_TO_HOST);
  for (const Run &Each : Work.Runs) {
    if (Each.Begin >= Arrived.Device && Each.End <= Arrived.end())
      scatter(Each, Arrived);
    else if (llvm::Error Err = Fetcher.move(Each))
      return Err;
  }
  return Fetcher.finish();
}

} // namespace ferry
