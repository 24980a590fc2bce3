/// \file
/// OpenMP's routines for copying and filling device memory.
#include "libomptarget/api/Copies.h"
#include "libomptarget/api/Exports.h"
#include "libomptarget/api/RoutineFailure.h"
#include "libomptarget/device/CopyTracer.h"
#include "libomptarget/process/Process.h"
#include "libomptarget/process/Tracing.h"

#include "llvm/ADT/SmallVector.h"

#include <climits>
#include <cstring>

using namespace ferry;

namespace {

uintptr_t addressOf(const void *Pointer) { return reinterpret_cast<uintptr_t>(Pointer); }

/// One dimension of a rectangular copy.
struct Axis {
  size_t Count;
  size_t ToStride;
  size_t FromStride;
};

/// Work uses the thread's queue on the device, and is waited for. To the stream of events it is one
/// transfer of the range.
llvm::Error transfer(const Routine &Call, trace::Kind What, Device &Target, Device *Peer,
                     const Move &Range, llvm::function_ref<llvm::Error(Queue &)> Work) {
  llvm::Expected<Queue &> Through = Target.queue();
  if (!Through)
    return Through.takeError();
  // What was queued before a failure must not reach the program's memory after the return.
  auto WorkAndWait = [&] { return Through->waitAfter(Work(*Through)); };
  if (!trace::isOn())
    return WorkAndWait();
  const RoutineScope Within(Call);
  return traceCopies(
      *Through, {.What = What, .Device = Target.facts(), .Peer = Peer ? Peer->facts() : nullptr},
      {&Range, 1}, WorkAndWait);
}

/// Copies between one pair of devices, either of which may be the host.
class Copier {
public:
  Copier(const Routine &Call, int ToNumber, int FromNumber)
      : Call(Call), To(hardwareOf(ToNumber)), From(hardwareOf(FromNumber)) {}

  /// Axes are innermost first. The data has arrived on return.
  llvm::Error copy(char *Destination, const char *Source, llvm::ArrayRef<Axis> Axes,
                   size_t RowBytes) {
    size_t Size = RowBytes;
    for (const Axis &Each : Axes)
      Size *= Each.Count;
    if (Size == 0)
      return llvm::Error::success();
    if (!To && !From)
      return copyRows(nullptr, Destination, Source, Axes, RowBytes);

    const trace::Kind What = !To    ? trace::Kind::Download
                             : From ? trace::Kind::DeviceCopy
                                    : trace::Kind::Upload;
    const Move Range{.Host = addressOf(To ? Source : Destination),
                     .Device = addressOf(To ? Destination : Source),
                     .Size = Size,
                     .HasGaps = Size != RowBytes};
    return transfer(Call, What, To ? *To : *From, To ? From : nullptr, Range, [&](Queue &Through) {
      return copyRows(&Through, Destination, Source, Axes, RowBytes);
    });
  }

private:
  Device *hardwareOf(int Number) const {
    OffloadDevice *Target = deviceForRoutine(Call.Name, Number);
    return Target ? &Target->hardware() : nullptr;
  }

  llvm::Error copyRow(Queue *Through, char *Destination, const char *Source, size_t Size) const {
    if (To && From)
      return copyBetweenDevices(*To, Destination, *From, Source, Size);
    if (Through)
      return To ? Through->upload(Destination, Source, Size)
                : Through->download(Destination, Source, Size);
    std::memmove(Destination, Source, Size);
    return llvm::Error::success();
  }

  llvm::Error copyRows(Queue *Through, char *Destination, const char *Source,
                       llvm::ArrayRef<Axis> Axes, size_t RowBytes) const {
    if (Axes.empty())
      return copyRow(Through, Destination, Source, RowBytes);
    const Axis &Outer = Axes.back();
    for (size_t Index = 0; Index < Outer.Count; ++Index)
      if (llvm::Error Err = copyRows(Through, Destination + Index * Outer.ToStride,
                                     Source + Index * Outer.FromStride, Axes.drop_back(), RowBytes))
        return Err;
    return llvm::Error::success();
  }

  const AtWork Busy;
  const Routine Call;
  Device *const To;
  Device *const From;
};

} // namespace

void ferry::copyOrStop(const Routine &Call, void *To, int ToDevice, const void *From,
                       int FromDevice, size_t Size) {
  if (llvm::Error Err =
          Copier(Call, ToDevice, FromDevice)
              .copy(static_cast<char *>(To), static_cast<const char *>(From), {}, Size))
    fail(nullptr, Call.Name, std::move(Err));
}

int ferry::copyBytes(const Routine &Call, void *To, const void *From, size_t Size, size_t ToOffset,
                     size_t FromOffset, int ToDevice, int FromDevice) {
  Copier Mover(Call, ToDevice, FromDevice);
  if (!To || !From)
    return Size == 0 ? 0 : RoutineFailed;
  return statusOf(Call, Mover.copy(static_cast<char *>(To) + ToOffset,
                                   static_cast<const char *>(From) + FromOffset, {}, Size));
}

int ferry::copyRectangle(const Routine &Call, void *To, const void *From, size_t ElementSize,
                         int Rank, const size_t *Volume, const size_t *ToOffsets,
                         const size_t *FromOffsets, const size_t *ToDimensions,
                         const size_t *FromDimensions, int ToDevice, int FromDevice) {
  // With both pointers null, the caller asks how many dimensions are supported.
  if (!To && !From)
    return INT_MAX;
  if (!To || !From || Rank < 1 || !Volume || !ToOffsets || !FromOffsets || !ToDimensions ||
      !FromDimensions)
    return RoutineFailed;

  auto *Destination = static_cast<char *>(To);
  const auto *Source = static_cast<const char *>(From);
  llvm::SmallVector<Axis> Axes; // Innermost first, without those that only lengthen a row.
  size_t RowBytes = ElementSize, ToStride = ElementSize, FromStride = ElementSize;
  for (int Index = Rank - 1; Index >= 0; --Index) {
    Destination += ToOffsets[Index] * ToStride;
    Source += FromOffsets[Index] * FromStride;
    if (Axes.empty() && ToStride == RowBytes && FromStride == RowBytes)
      RowBytes *= Volume[Index];
    else
      Axes.push_back({Volume[Index], ToStride, FromStride});
    ToStride *= ToDimensions[Index];
    FromStride *= FromDimensions[Index];
  }
  Copier Mover(Call, ToDevice, FromDevice);
  return statusOf(Call, Mover.copy(Destination, Source, Axes, RowBytes));
}

int omp_target_memcpy(void *To, const void *From, size_t Size, size_t ToOffset, size_t FromOffset,
                      int ToDevice, int FromDevice) {
  return copyBytes(FERRY_THIS_ROUTINE, To, From, Size, ToOffset, FromOffset, ToDevice, FromDevice);
}

int omp_target_memcpy_rect(void *To, const void *From, size_t ElementSize, int Rank,
                           const size_t *Volume, const size_t *ToOffsets, const size_t *FromOffsets,
                           const size_t *ToDimensions, const size_t *FromDimensions, int ToDevice,
                           int FromDevice) {
  return copyRectangle(FERRY_THIS_ROUTINE, To, From, ElementSize, Rank, Volume, ToOffsets,
                       FromOffsets, ToDimensions, FromDimensions, ToDevice, FromDevice);
}

void *omp_target_memset(void *Address, int Value, size_t Size, int Device) {
  const AtWork Busy;
  OffloadDevice *Target = deviceForRoutine(__func__, Device);
  if (!Address || Size == 0)
    return Address;
  if (!Target)
    return std::memset(Address, Value, Size);
  // OpenMP gives this routine no result that means failure.
  if (llvm::Error Err = transfer(FERRY_THIS_ROUTINE, trace::Kind::Fill, Target->hardware(), nullptr,
                                 {.Device = addressOf(Address), .Size = Size}, [&](Queue &Through) {
                                   return Through.fill(Address, Value, Size);
                                 }))
    fail(nullptr, __func__, std::move(Err));
  return Address;
}
