/// \file
/// Sums of floating-point numbers without rounding, free of the GPU so that host tests can reach
/// them.
///
/// A sum is a multiple of the type's least number, written in signed digits of 32 bits. Each digit
/// is changed by an atomic addition that wraps, and a carry goes on to the next. Those digits are
/// unique, so the order of the additions leaves no trace.
#ifndef FERRY_DEVICERTL_EXACTSUM_H
#define FERRY_DEVICERTL_EXACTSUM_H

#include "abi/DeviceInterface.h"

namespace ferry::exact {

template <class T> struct Format;
template <> struct Format<float> {
  using Bits = uint32_t;
  static constexpr uint32_t Fraction = 23, Bias = 127;
};
template <> struct Format<double> {
  using Bits = uint64_t;
  static constexpr uint32_t Fraction = 52, Bias = 1023;
};

/// The word after the digits holds Oddities.
template <class T> inline constexpr uint32_t Digits = abi::exactSumWords(sizeof(T)) - 1;
enum Oddities : uint32_t { PlusInfinity = 1, MinusInfinity = 2, NotANumber = 3 };

/// (Low + High * 2^32) times the worth of digit Place.
struct Term {
  uint32_t Place;
  int64_t Low;
  int64_t High = 0;
  uint32_t Oddity = 0; ///< If it is not 0, the rest is.
};

template <class T> constexpr Term termOf(T Value) {
  using F = Format<T>;
  constexpr uint32_t TopExponent = 2 * F::Bias + 1;
  static_assert(TopExponent + F::Fraction + 64 <= 32 * Digits<T>, "room for 2^64 additions");
  const auto Bits = __builtin_bit_cast(typename F::Bits, Value);
  const bool IsNegative = Bits >> (8 * sizeof Bits - 1);
  const uint32_t Exponent = (Bits >> F::Fraction) & TopExponent;
  const int64_t One = int64_t{1} << F::Fraction, Fraction = Bits & (One - 1);
  if (Exponent == TopExponent)
    return {0, 0, 0, Fraction ? NotANumber : IsNegative ? MinusInfinity : PlusInfinity};
  const int64_t Size = Exponent ? One | Fraction : Fraction, Signed = IsNegative ? -Size : Size;
  const uint32_t Shift = Exponent ? Exponent - 1 : 0;
  return {Shift / 32, uint32_t(Signed) << Shift % 32, Signed >> (32 - Shift % 32)};
}

/// Adds the term's lowest digit by AddTo(Place, Amount), which returns the sum's old one.
constexpr void addDigit(auto &AddTo, Term &Rest) {
  const auto Digit = uint32_t(Rest.Low);
  const int64_t Sum = Rest.Low + (Digit ? int32_t(AddTo(Rest.Place, Digit)) : 0);
  Rest = {Rest.Place + 1, ((Sum - int32_t(Sum)) >> 32) + Rest.High};
}

constexpr void add(auto &AddTo, Term Rest) {
  while (Rest.Low || Rest.High)
    addDigit(AddTo, Rest);
}

/// Read(Place) gives a word. The result is exact if T can hold it, and otherwise within two units
/// of its last place.
template <class T> constexpr T round(auto &Read) {
  using F = Format<T>;
  if (const uint32_t Oddity = Read(Digits<T>))
    return Oddity == NotANumber     ? T(__builtin_nanf(""))
           : Oddity == PlusInfinity ? T(__builtin_inff())
                                    : T(-__builtin_inff());
  T SoFar = 0, Sum = 0;
  int32_t Top = 0;
  for (uint32_t Place = 0; Place < Digits<T>; ++Place) {
    const auto Digit = int32_t(Read(Place));
    SoFar = SoFar * T(0x1p-32F) + T(Digit);
    Sum = Digit ? SoFar : Sum;
    Top = Digit ? int32_t(Place) : Top;
  }
  // The power of two may lie outside T's range, but its halves do not.
  const int32_t Power = 32 * Top - int32_t(F::Bias - 1 + F::Fraction);
  const auto TwoTo = [](int32_t Exponent) {
    return __builtin_bit_cast(T, typename F::Bits(Exponent + F::Bias) << F::Fraction);
  };
  return Sum * TwoTo(Power / 2) * TwoTo(Power - Power / 2);
}

} // namespace ferry::exact

#endif // FERRY_DEVICERTL_EXACTSUM_H
