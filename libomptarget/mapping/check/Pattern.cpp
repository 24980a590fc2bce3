#include "libomptarget/mapping/check/Pattern.h"

#include "libomptarget/device/Queue.h"

#include <algorithm>
#include <cstring>
#include <vector>

namespace ferry::check {
namespace {

constexpr ptrdiff_t WordBytes = sizeof(uint32_t);
/// A pattern repeats after so many bytes, so that one buffer fills any amount of memory.
constexpr size_t Period = 1 << 20;
/// More than padding makes, even beside a member of one byte that happens to equal the pattern's.
constexpr ptrdiff_t LongRunBytes = 32;

} // namespace

std::string Extent::describe(ptrdiff_t Shift) const {
  if (First == Last)
    return "byte " + std::to_string(First + Shift);
  return "bytes " + std::to_string(First + Shift) + " to " + std::to_string(Last + Shift);
}

uint32_t Pattern::wordAt(uintptr_t Device) const {
  constexpr uint64_t Odd = 0x9E3779B97F4A7C15;
  uint64_t Mixed = (Seed * Period + Device % Period / WordBytes) * Odd;
  Mixed = (Mixed ^ Mixed >> 32) * Odd;
  return FixedBits | (Mixed >> 32 & FreeBits);
}

void Pattern::generate(uintptr_t Device, std::span<std::byte> Into) const {
  for (size_t Done = 0; Done < Into.size();) {
    const size_t Skipped = (Device + Done) % WordBytes;
    const uint32_t Word = wordAt(Device + Done) >> 8 * Skipped;
    const size_t Size = std::min(WordBytes - Skipped, Into.size() - Done);
    std::memcpy(&Into[Done], &Word, Size);
    Done += Size;
  }
}

llvm::Error Pattern::fill(Queue &Through, uintptr_t Device, size_t Size) const {
  std::vector<std::byte> Bytes(std::min(Size, Period));
  generate(Device, Bytes);
  for (size_t Done = 0; Done < Size; Done += Period) {
    if (llvm::Error Err = Through.uploadTemporary(reinterpret_cast<void *>(Device + Done),
                                                  Bytes.data(), std::min(Period, Size - Done)))
      return Err;
    if (llvm::Error Err = Through.wait())
      return Err;
  }
  return llvm::Error::success();
}

std::optional<Extent> Pattern::findChanged(uintptr_t Device,
                                           std::span<const std::byte> Bytes) const {
  std::vector<std::byte> Expected(Bytes.size());
  generate(Device, Expected);
  std::optional<Extent> Changed;
  if (!std::ranges::equal(Bytes, Expected))
    for (ptrdiff_t Offset = 0; Offset < std::ssize(Bytes); ++Offset)
      if (Bytes[Offset] != Expected[Offset])
        Extent::grow(Changed, Offset, Offset);
  return Changed;
}

bool Pattern::isIntact(uintptr_t Device, const std::byte *Bytes) const {
  uint32_t Word;
  std::memcpy(&Word, Bytes, sizeof Word);
  return (Word & ~FreeBits) == FixedBits && Word == wordAt(Device);
}

std::optional<Extent> Pattern::findIntact(uintptr_t Device, std::span<const std::byte> Bytes,
                                          bool IsArray) const {
  const ptrdiff_t Begin = -Device % WordBytes;
  const ptrdiff_t End = Begin + (std::ssize(Bytes) - Begin) / WordBytes * WordBytes;
  std::optional<Extent> Plausible, Long;
  bool HasPadding = false;
  for (ptrdiff_t Next = Begin; Next < End; Next += WordBytes) {
    const ptrdiff_t First = Next;
    while (Next < End && isIntact(Device + Next, &Bytes[Next]))
      Next += WordBytes;
    if (Next - First == End - Begin)
      return Extent{0, std::ssize(Bytes) - 1};
    if (Next - First >= LongRunBytes)
      Extent::grow(Long, First, Next - 1);
    if (Next - First == WordBytes && !(IsArray && (First == Begin || Next == End)))
      HasPadding = true;
    else if (Next > First)
      Extent::grow(Plausible, First, Next - 1);
  }
  return HasPadding ? Long : Plausible;
}

} // namespace ferry::check
