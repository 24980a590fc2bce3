/// \file
/// The numeric intrinsics for which flang calls its runtime, or C's functions of complex numbers.
#include "deviceRTL/fortran/Descriptor.h"

namespace {

#define FERRY_REAL double
#define FERRY_SIZED(Name) Name
#define FERRY_LIMIT(Name) __DBL_##Name##__
#include "deviceRTL/include/gpu/ferry_complex.inc"

#define FERRY_REAL float
#define FERRY_SIZED(Name) Name##f
#define FERRY_LIMIT(Name) __FLT_##Name##__
#include "deviceRTL/include/gpu/ferry_complex.inc"

template <class Real> Real modulo(Real Number, Real Divisor) {
  const Real Rest = __builtin_fmod(Number, Divisor);
  return Rest != 0 && (Rest < 0) != (Divisor < 0) ? Rest + Divisor : Rest;
}

int exponent(double Number) {
  return Number == 0                  ? 0
         : __builtin_isfinite(Number) ? static_cast<int>(__builtin_logb(Number)) + 1
                                      : INT32_MAX;
}

double scale(double Number, int64_t Power) {
  constexpr int64_t Most = 5000;
  return __builtin_ldexp(Number, Power > Most ? Most : Power < -Most ? -Most : Power);
}

double fraction(double Number) {
  return __builtin_isfinite(Number) ? scale(Number, -exponent(Number)) : __builtin_nan("");
}

double spacing(double Number, int Digits, double Tiny) {
  if (!__builtin_isfinite(Number))
    return __builtin_nan("");
  return Number == 0 ? Tiny : __builtin_fmax(scale(1, exponent(Number) - Digits), Tiny);
}

template <class Complex> Complex power(Complex Base, int64_t Exponent) {
  Complex Product = 1;
  for (uint64_t Left = Exponent < 0 ? -static_cast<uint64_t>(Exponent) : Exponent; Left;
       Left /= 2, Base *= Base)
    if (Left % 2)
      Product *= Base;
  return Exponent < 0 ? Complex{1} / Product : Product;
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): Real is a type.
#define FERRY_EXPORT(Result, Real, Name)                                                           \
  Result ferry_##Name(Real _Complex Number) __asm__(#Name);                                        \
  Result ferry_##Name(Real _Complex Number) { return Name(Number); }
#define FERRY_BOTH(Name)                                                                           \
  FERRY_EXPORT(float _Complex, float, Name##f) FERRY_EXPORT(double _Complex, double, Name)

#define FERRY_KIND(Real, Kind, Limits, Letter, Suffix)                                             \
  FERRY_EXPORT(Real, Real, cabs##Suffix)                                                           \
  Real _Complex ferry_cpow##Suffix(Real _Complex Base,                                             \
                                   Real _Complex Power) __asm__("cpow" #Suffix);                   \
  Real _Complex ferry_cpow##Suffix(Real _Complex Base, Real _Complex Power) {                      \
    return cpow##Suffix(Base, Power);                                                              \
  }                                                                                                \
  Real _Complex _FortranA##Letter##powi(Real _Complex Base, int32_t Power) {                       \
    return power(Base, Power);                                                                     \
  }                                                                                                \
  Real _Complex _FortranA##Letter##powk(Real _Complex Base, int64_t Power) {                       \
    return power(Base, Power);                                                                     \
  }                                                                                                \
  Real _FortranAModReal##Kind(Real Number, Real Divisor, char *, int) {                            \
    return __builtin_fmod(Number, Divisor);                                                        \
  }                                                                                                \
  Real _FortranAModuloReal##Kind(Real Number, Real Divisor, char *, int) {                         \
    return modulo(Number, Divisor);                                                                \
  }                                                                                                \
  int32_t _FortranAExponent##Kind##_4(Real Number) { return exponent(Number); }                    \
  Real _FortranAFraction##Kind(Real Number) { return fraction(Number); }                           \
  Real _FortranAScale##Kind(Real Number, int64_t Power) { return scale(Number, Power); }           \
  Real _FortranASetExponent##Kind(Real Number, int64_t Power) {                                    \
    return scale(fraction(Number), Power);                                                         \
  }                                                                                                \
  Real _FortranASpacing##Kind(Real Number) {                                                       \
    return spacing(Number, __##Limits##_MANT_DIG__, __##Limits##_MIN__);                           \
  }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

FERRY_KIND(float, 4, FLT, c, f)
FERRY_KIND(double, 8, DBL, z, )
FERRY_BOTH(cexp)
FERRY_BOTH(clog)
FERRY_BOTH(csqrt)
FERRY_BOTH(csin)
FERRY_BOTH(ccos)
FERRY_BOTH(ctan)
FERRY_BOTH(csinh)
FERRY_BOTH(ccosh)
FERRY_BOTH(ctanh)
FERRY_BOTH(casin)
FERRY_BOTH(cacos)
FERRY_BOTH(catan)
FERRY_BOTH(casinh)
FERRY_BOTH(cacosh)
FERRY_BOTH(catanh)

} // extern "C"
