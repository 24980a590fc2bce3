/// \file
/// Bytes that are put in device memory to learn later whether anything has written there.
#ifndef FERRY_MAPPING_CHECK_PATTERN_H
#define FERRY_MAPPING_CHECK_PATTERN_H

#include "llvm/Support/Error.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace ferry {
class Queue;
} // namespace ferry

namespace ferry::check {

/// Offsets of the first and the last of some bytes, which need not be adjacent.
struct Extent {
  ptrdiff_t First;
  ptrdiff_t Last;

  static void grow(std::optional<Extent> &Known, ptrdiff_t First, ptrdiff_t Last) {
    Known = Extent{Known ? Known->First : First, Last};
  }
  /// "bytes 8 to 15", for offsets that are Shift larger.
  std::string describe(ptrdiff_t Shift) const;
};

/// Depends on the address and on a seed, so no data of a program's equals it for long, not even a
/// copy of another pattern.
class Pattern {
public:
  /// Tiny as floating-point numbers, so that adding to one changes it. No byte is 0, -1 or ASCII.
  static Pattern forMargins(uint64_t Seed) { return {Seed, 0xA5808080, 0x003F3F3F}; }
  /// NaNs as floats and as doubles, and illegal as pointers, so that using one shows.
  static Pattern forData(uint64_t Seed) { return {Seed, 0x7FF80080, 0x0007FF3F}; }

  /// Done on return.
  llvm::Error fill(Queue &Through, uintptr_t Device, size_t Size) const;

  /// In these two, Bytes are a copy of the device's from Device on, and offsets count from there.
  std::optional<Extent> findChanged(uintptr_t Device, std::span<const std::byte> Bytes) const;
  /// Four intact bytes alone are taken for a struct's padding, and then only long runs count;
  /// unless they are all there is or, with IsArray, the first or the last element.
  std::optional<Extent> findIntact(uintptr_t Device, std::span<const std::byte> Bytes,
                                   bool IsArray) const;

private:
  Pattern(uint64_t Seed, uint32_t FixedBits, uint32_t FreeBits)
      : Seed(Seed), FixedBits(FixedBits), FreeBits(FreeBits) {}

  uint32_t wordAt(uintptr_t Device) const;
  bool isIntact(uintptr_t Device, const std::byte *Bytes) const;
  void generate(uintptr_t Device, std::span<std::byte> Into) const;

  uint64_t Seed;
  uint32_t FixedBits;
  uint32_t FreeBits;
};

} // namespace ferry::check

#endif // FERRY_MAPPING_CHECK_PATTERN_H
