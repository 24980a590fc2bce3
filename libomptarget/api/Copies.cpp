/// \file
/// OpenMP's routines for copying and filling device memory.
#include "libomptarget/api/Exports.h"
#include "libomptarget/api/Process.h"

#include "llvm/ADT/SmallVector.h"

#include <climits>
#include <cstring>

using namespace ferry;

namespace {

constexpr int Failure = -1;

/// Copies ranges between one pair of devices, either of which may be the host.
class Copier {
public:
  Copier(const char *Routine, int ToNumber, int FromNumber)
      : Routine(Routine), To(deviceForRoutine(Routine, ToNumber)),
        From(deviceForRoutine(Routine, FromNumber)) {
    if (OffloadDevice *Either = To ? To : From) {
      llvm::Expected<Queue &> Found = Either->hardware().queue();
      check(Found.takeError());
      Through = &*Found;
    }
  }

  /// The data has arrived after finish.
  void copy(char *Destination, const char *Source, size_t Size) {
    if (Size == 0)
      return;
    if (To && From)
      check(copyBetweenDevices(To->hardware(), Destination, From->hardware(), Source, Size));
    else if (To)
      check(Through->upload(Destination, Source, Size));
    else if (From)
      check(Through->download(Destination, Source, Size));
    else
      std::memmove(Destination, Source, Size);
  }

  void finish() {
    if (Through)
      check(Through->wait());
  }

private:
  void check(llvm::Error Err) const {
    if (Err)
      fail(nullptr, Routine, std::move(Err));
  }

  const char *Routine;
  OffloadDevice *To;
  OffloadDevice *From;
  Queue *Through = nullptr;
};

/// One dimension of a rectangular copy.
struct Axis {
  size_t Count;
  size_t ToStride;
  size_t FromStride;
};

void copyRows(Copier &Mover, char *To, const char *From, llvm::ArrayRef<Axis> Axes,
              size_t RowBytes) {
  if (Axes.empty())
    return Mover.copy(To, From, RowBytes);
  const Axis &Outer = Axes.back();
  for (size_t Index = 0; Index < Outer.Count; ++Index)
    copyRows(Mover, To + Index * Outer.ToStride, From + Index * Outer.FromStride, Axes.drop_back(),
             RowBytes);
}

llvm::Error fill(Device &Target, void *Address, uint8_t Byte, size_t Size) {
  llvm::Expected<Queue &> Through = Target.queue();
  if (!Through)
    return Through.takeError();
  if (llvm::Error Err = Through->fill(Address, Byte, Size))
    return Err;
  return Through->wait();
}

} // namespace

int omp_target_memcpy(void *To, const void *From, size_t Size, size_t ToOffset, size_t FromOffset,
                      int ToDevice, int FromDevice) {
  Copier Mover(__func__, ToDevice, FromDevice);
  if (!To || !From)
    return Size == 0 ? 0 : Failure;
  Mover.copy(static_cast<char *>(To) + ToOffset, static_cast<const char *>(From) + FromOffset,
             Size);
  Mover.finish();
  return 0;
}

int omp_target_memcpy_rect(void *To, const void *From, size_t ElementSize, int Rank,
                           const size_t *Volume, const size_t *ToOffsets, const size_t *FromOffsets,
                           const size_t *ToDimensions, const size_t *FromDimensions, int ToDevice,
                           int FromDevice) {
  // With both pointers null, the caller asks how many dimensions are supported.
  if (!To && !From)
    return INT_MAX;
  if (!To || !From || Rank < 1 || !Volume || !ToOffsets || !FromOffsets || !ToDimensions ||
      !FromDimensions)
    return Failure;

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
  Copier Mover(__func__, ToDevice, FromDevice);
  copyRows(Mover, Destination, Source, Axes, RowBytes);
  Mover.finish();
  return 0;
}

void *omp_target_memset(void *Address, int Value, size_t Size, int Device) {
  OffloadDevice *Target = deviceForRoutine(__func__, Device);
  if (!Address || Size == 0)
    return Address;
  if (!Target)
    return std::memset(Address, Value, Size);
  if (llvm::Error Err = fill(Target->hardware(), Address, Value, Size))
    fail(nullptr, __func__, std::move(Err));
  return Address;
}
