/// \file
/// Conversions between 128-bit integers and floating types (compiler/lower/LibraryCalls.h).
#include <stdint.h>

namespace {

template <class Real> Real toReal(uint64_t Low, uint64_t High, bool IsSigned) {
  const bool IsNegative = IsSigned && High >> 63;
  if (IsNegative)
    High = ~High + (Low == 0), Low = -Low;
  Real Size = static_cast<Real>(Low);
  if (High) {
    // Of the bits that do not fit a word, rounding needs to know only whether any is set.
    const int Spare = __builtin_clzll(High);
    const uint64_t Top = High << Spare | Low >> 1 >> (63 - Spare) | (Low << Spare != 0);
    Size = static_cast<Real>(Top) * static_cast<Real>(uint64_t{1} << (63 - Spare)) * 2;
  }
  return IsNegative ? -Size : Size;
}

} // namespace

extern "C" {

double __ferry_wide_to_double(uint64_t Low, uint64_t High, bool IsSigned) {
  return toReal<double>(Low, High, IsSigned);
}
float __ferry_wide_to_float(uint64_t Low, uint64_t High, bool IsSigned) {
  return toReal<float>(Low, High, IsSigned);
}

uint64_t __ferry_half_of_wide(double Value, bool IsHigh) {
  const double Size = __builtin_fabs(Value);
  const auto High = static_cast<uint64_t>(Size * 0x1p-64);
  const auto Low = static_cast<uint64_t>(Size - static_cast<double>(High) * 0x1p64);
  if (Value < 0)
    return IsHigh ? ~High + (Low == 0) : -Low;
  return IsHigh ? High : Low;
}

} // extern "C"
