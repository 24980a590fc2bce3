/// \file
/// A half-open range of host addresses.
#ifndef FERRY_DEVICE_HOSTRANGE_H
#define FERRY_DEVICE_HOSTRANGE_H

#include <cstddef>
#include <cstdint>
#include <unistd.h>

namespace ferry {

struct HostRange {
  uintptr_t Begin = 0;
  uintptr_t End = 0;

  static HostRange of(const void *Address, size_t Size) {
    const auto Begin = reinterpret_cast<uintptr_t>(Address);
    return {Begin, Begin + Size};
  }
  static constexpr HostRange everything() { return {0, UINTPTR_MAX}; }

  void *address() const { return reinterpret_cast<void *>(Begin); }
  size_t size() const { return End - Begin; }
  bool overlaps(HostRange Other) const { return Begin < Other.End && Other.Begin < End; }

  /// The pages that the range touches.
  HostRange outerPages() const { return {Begin & ~pageMask(), (End + pageMask()) & ~pageMask()}; }
  /// The pages that the range covers in full, of which there must be one.
  HostRange innerPages() const { return {(Begin + pageMask()) & ~pageMask(), End & ~pageMask()}; }

private:
  static uintptr_t pageMask() { return getpagesize() - 1; }
};

} // namespace ferry

#endif // FERRY_DEVICE_HOSTRANGE_H
