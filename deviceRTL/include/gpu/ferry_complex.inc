/// \file
/// The functions of <complex.h> for one FERRY_REAL. Roots, tangents and inverses use Kahan's
/// formulas, which keep the sign of a zero on a cut. Infinities and NaNs follow C's annex G.
/// All names are reserved ones, out of reach of users' macros.

#ifdef __NVPTX__
#define FERRY_MATH(Name) FERRY_SIZED(__nv_##Name)
#else
#define FERRY_MATH(Name) FERRY_SIZED(__builtin_##Name)
#endif
#define FERRY_COMPLEX FERRY_REAL _Complex
#define FERRY_FUNCTION(Name) static __inline__ FERRY_COMPLEX FERRY_SIZED(Name)
#define FERRY_HELPER(Name) FERRY_SIZED(__ferry_##Name)
#define FERRY_PARTS const FERRY_REAL __x = __real__ __z, __y = __imag__ __z
#define FERRY_PAIR(Real, Imaginary) __builtin_complex((FERRY_REAL)(Real), (FERRY_REAL)(Imaginary))
#define FERRY_ABS FERRY_SIZED(__builtin_fabs)
#define FERRY_SIGNED FERRY_MATH(copysign)
#define FERRY_LARGER FERRY_MATH(fmax)(FERRY_ABS(__x), FERRY_ABS(__y))
#define FERRY_INFINITY FERRY_SIZED(__builtin_inf)()
#define FERRY_HALF_PI ((FERRY_REAL)1.57079632679489661923)
#define FERRY_LOG_TWO ((FERRY_REAL)0.69314718055994530942)
/// Beyond this, exp(-x) is lost beside exp(x).
#define FERRY_ONE_SIDED 20

/// Exchanges the parts, which turns a circular function into a hyperbolic one if both are odd.
FERRY_FUNCTION(__ferry_mirror)(FERRY_COMPLEX __z) { return FERRY_PAIR(__imag__ __z, __real__ __z); }

/// exp(x) * factor, also where exp(x) alone would overflow.
static __inline__ FERRY_REAL FERRY_HELPER(grow)(FERRY_REAL __x, FERRY_REAL __factor) {
  FERRY_REAL __root;
  if (__x < (FERRY_LIMIT(MAX_EXP) - 1) * FERRY_LOG_TWO)
    return FERRY_MATH(exp)(__x) * __factor;
  __root = FERRY_MATH(exp)(__x / 4);
  return __factor * __root * __root * __root * __root;
}

/// cosh(x) * even + i sinh(x) * odd, where neither factor is zero.
FERRY_FUNCTION(__ferry_hyperbolic)(FERRY_REAL __x, FERRY_REAL __even, FERRY_REAL __odd) {
  if (FERRY_ABS(__x) < FERRY_ONE_SIDED)
    return FERRY_PAIR(FERRY_MATH(cosh)(__x) * __even, FERRY_MATH(sinh)(__x) * __odd);
  return FERRY_PAIR(FERRY_HELPER(grow)(FERRY_ABS(__x), __even / 2),
                    FERRY_HELPER(grow)(FERRY_ABS(__x), (__x < 0 ? -__odd : __odd) / 2));
}

/// An even power of two that brings a number near either end of the range well inside it.
static __inline__ FERRY_REAL FERRY_HELPER(scale)(FERRY_REAL __size) {
  if (__size > FERRY_LIMIT(MAX) / 4)
    return (FERRY_REAL)0.25;
  return __size < 4 * FERRY_LIMIT(MIN) ? 1 / FERRY_LIMIT(EPSILON) / FERRY_LIMIT(EPSILON) : 1;
}

static __inline__ FERRY_REAL FERRY_SIZED(creal)(FERRY_COMPLEX __z) { return __real__ __z; }
static __inline__ FERRY_REAL FERRY_SIZED(cimag)(FERRY_COMPLEX __z) { return __imag__ __z; }
FERRY_FUNCTION(conj)(FERRY_COMPLEX __z) { return FERRY_PAIR(__real__ __z, -__imag__ __z); }

static __inline__ FERRY_REAL FERRY_SIZED(cabs)(FERRY_COMPLEX __z) {
  return FERRY_MATH(hypot)(__real__ __z, __imag__ __z);
}

static __inline__ FERRY_REAL FERRY_SIZED(carg)(FERRY_COMPLEX __z) {
  return FERRY_MATH(atan2)(__imag__ __z, __real__ __z);
}

FERRY_FUNCTION(cproj)(FERRY_COMPLEX __z) {
  FERRY_PARTS;
  if (__builtin_isinf(__x) || __builtin_isinf(__y))
    return FERRY_PAIR(FERRY_INFINITY, FERRY_SIGNED(0, __y));
  return __z;
}

FERRY_FUNCTION(cexp)(FERRY_COMPLEX __z) {
  FERRY_PARTS;
  if (__y == 0)
    return FERRY_PAIR(FERRY_MATH(exp)(__x), __y);
  if (__builtin_isinf(__x) && !__builtin_isfinite(__y))
    return __x < 0 ? FERRY_PAIR(0, 0) : FERRY_PAIR(__x, __y - __y);
  return FERRY_PAIR(FERRY_HELPER(grow)(__x, FERRY_MATH(cos)(__y)),
                    FERRY_HELPER(grow)(__x, FERRY_MATH(sin)(__y)));
}

/// log |z|
static __inline__ FERRY_REAL FERRY_HELPER(magnitude)(FERRY_COMPLEX __z) {
  FERRY_PARTS;
  const FERRY_REAL __large = FERRY_LARGER, __scale = FERRY_HELPER(scale)(__large);
  const FERRY_REAL __small = __large == FERRY_ABS(__x) ? __y : __x;
  if (2 * __large > 1 && __large < 2)
    return FERRY_MATH(log1p)((__large - 1) * (__large + 1) + __small * __small) / 2;
  return FERRY_MATH(log)(FERRY_MATH(hypot)(__x * __scale, __y * __scale)) -
         (__scale == 1 ? 0 : FERRY_MATH(log)(__scale));
}

FERRY_FUNCTION(clog)(FERRY_COMPLEX __z) {
  return FERRY_PAIR(FERRY_HELPER(magnitude)(__z), FERRY_SIZED(carg)(__z));
}

FERRY_FUNCTION(cpow)(FERRY_COMPLEX __z, FERRY_COMPLEX __power) {
  return FERRY_SIZED(cexp)(__power * FERRY_SIZED(clog)(__z));
}

FERRY_FUNCTION(csqrt)(FERRY_COMPLEX __z) {
  FERRY_PARTS;
  const FERRY_REAL __scale = FERRY_HELPER(scale)(FERRY_LARGER);
  const FERRY_REAL __across = FERRY_ABS(__x) * __scale;
  FERRY_REAL __major, __minor;
  if (__builtin_isinf(__y) || (__x == 0 && __y == 0))
    return FERRY_PAIR(FERRY_ABS(__y), __y);
  __major = FERRY_MATH(sqrt)((__across + FERRY_MATH(hypot)(__across, __y * __scale)) / 2);
  if (__scale != 1)
    __major /= FERRY_MATH(sqrt)(__scale);
  __minor = FERRY_ABS(__y) / (2 * __major);
  return __x < 0 ? FERRY_PAIR(__minor, FERRY_SIGNED(__major, __y))
                 : FERRY_PAIR(__major, FERRY_SIGNED(__minor, __y));
}

FERRY_FUNCTION(ccosh)(FERRY_COMPLEX __z) {
  FERRY_PARTS;
  if (__y == 0)
    return FERRY_PAIR(FERRY_MATH(cosh)(__x), FERRY_SIGNED(1, __x) * __y);
  if (!__builtin_isfinite(__y) && (__x == 0 || __builtin_isinf(__x)))
    return __x == 0 ? FERRY_PAIR(__y - __y, 0) : FERRY_PAIR(FERRY_INFINITY, __y - __y);
  return FERRY_HELPER(hyperbolic)(__x, FERRY_MATH(cos)(__y), FERRY_MATH(sin)(__y));
}

FERRY_FUNCTION(csinh)(FERRY_COMPLEX __z) {
  FERRY_PARTS;
  if (__y == 0)
    return FERRY_PAIR(FERRY_MATH(sinh)(__x), __y);
  if (!__builtin_isfinite(__y) && (__x == 0 || __builtin_isinf(__x)))
    return FERRY_PAIR(__x, __y - __y);
  return FERRY_HELPER(mirror)(
      FERRY_HELPER(hyperbolic)(__x, FERRY_MATH(sin)(__y), FERRY_MATH(cos)(__y)));
}

FERRY_FUNCTION(ctanh)(FERRY_COMPLEX __z) {
  FERRY_PARTS;
  const FERRY_REAL __tangent = FERRY_MATH(tan)(__y), __secant2 = 1 + __tangent * __tangent;
  const FERRY_REAL __sinh = FERRY_MATH(sinh)(__x), __divisor = 1 + __secant2 * __sinh * __sinh;
  if (__x == 0 || __y == 0)
    return FERRY_PAIR(FERRY_MATH(tanh)(__x), __tangent);
  if (!__builtin_isfinite(__y) && __builtin_isinf(__x))
    return FERRY_PAIR(FERRY_SIGNED(1, __x), 0);
  if (__builtin_isfinite(__y) && FERRY_ABS(__x) > FERRY_ONE_SIDED)
    return FERRY_PAIR(FERRY_SIGNED(1, __x),
                      4 * __tangent / __secant2 * FERRY_MATH(exp)(-2 * FERRY_ABS(__x)));
  return FERRY_PAIR(__secant2 * __sinh * FERRY_MATH(cosh)(__x) / __divisor, __tangent / __divisor);
}

FERRY_FUNCTION(ccos)(FERRY_COMPLEX __z) {
  return FERRY_SIZED(ccosh)(FERRY_PAIR(-__imag__ __z, __real__ __z));
}

FERRY_FUNCTION(casin)(FERRY_COMPLEX __z) {
  FERRY_PARTS;
  const FERRY_COMPLEX __below = FERRY_SIZED(csqrt)(FERRY_PAIR(1 - __x, -__y));
  const FERRY_COMPLEX __above = FERRY_SIZED(csqrt)(FERRY_PAIR(1 + __x, __y));
  if (FERRY_LARGER > 1 / FERRY_LIMIT(EPSILON))
    return FERRY_PAIR(FERRY_MATH(atan2)(__x, FERRY_ABS(__y)),
                      FERRY_SIGNED(FERRY_HELPER(magnitude)(__z) + FERRY_LOG_TWO, __y));
  return FERRY_PAIR(
      __x == 0 ? __x
               : FERRY_MATH(atan2)(__x, __real__ __below * __real__ __above -
                                            __imag__ __below * __imag__ __above),
      FERRY_MATH(asinh)(__real__ __below * __imag__ __above - __imag__ __below * __real__ __above));
}

FERRY_FUNCTION(cacos)(FERRY_COMPLEX __z) {
  FERRY_PARTS;
  const FERRY_REAL __height = -__imag__ FERRY_SIZED(casin)(__z);
  if (__x == 0)
    return FERRY_PAIR(FERRY_HALF_PI, __height);
  if (FERRY_LARGER > 1 / FERRY_LIMIT(EPSILON))
    return FERRY_PAIR(FERRY_MATH(atan2)(FERRY_ABS(__y), __x), __height);
  return FERRY_PAIR(2 * FERRY_MATH(atan2)(__real__ FERRY_SIZED(csqrt)(FERRY_PAIR(1 - __x, __y)),
                                          __real__ FERRY_SIZED(csqrt)(FERRY_PAIR(1 + __x, __y))),
                    __height);
}

FERRY_FUNCTION(cacosh)(FERRY_COMPLEX __z) {
  const FERRY_COMPLEX __angle = FERRY_SIZED(cacos)(__z);
  return FERRY_PAIR(FERRY_ABS(__imag__ __angle), FERRY_SIGNED(__real__ __angle, __imag__ __z));
}

FERRY_FUNCTION(catanh)(FERRY_COMPLEX __z) {
  FERRY_PARTS;
  const FERRY_REAL __across = FERRY_ABS(__x), __gap = 1 - __across;
  const FERRY_REAL __radius = FERRY_MATH(hypot)(__x, __y);
  FERRY_REAL __width;
  if (__radius > 1 / FERRY_LIMIT(EPSILON))
    return FERRY_PAIR(__builtin_isinf(__radius) ? FERRY_SIGNED(0, __x) : __x / __radius / __radius,
                      __builtin_isnan(__y) ? __y : FERRY_SIGNED(FERRY_HALF_PI, __y));
  if (__x == 0)
    return FERRY_PAIR(__x, FERRY_MATH(atan)(__y));
  // Beside a pole, the square of y could underflow.
  if (__gap == 0 && FERRY_ABS(__y) < FERRY_LIMIT(EPSILON))
    __width = (FERRY_LOG_TWO - FERRY_MATH(log)(FERRY_ABS(__y))) / 2;
  else
    __width = FERRY_MATH(log1p)(4 * __across / (__gap * __gap + __y * __y)) / 4;
  return FERRY_PAIR(FERRY_SIGNED(__width, __x),
                    FERRY_MATH(atan2)(2 * __y, __gap * (1 + __across) - __y * __y) / 2);
}

#define FERRY_MIRRORED(Name, Twin)                                                                 \
  FERRY_FUNCTION(Name)(FERRY_COMPLEX __z) {                                                        \
    return FERRY_HELPER(mirror)(FERRY_SIZED(Twin)(FERRY_HELPER(mirror)(__z)));                     \
  }
FERRY_MIRRORED(csin, csinh)
FERRY_MIRRORED(ctan, ctanh)
FERRY_MIRRORED(casinh, casin)
FERRY_MIRRORED(catan, catanh)

#undef FERRY_ABS
#undef FERRY_COMPLEX
#undef FERRY_FUNCTION
#undef FERRY_HALF_PI
#undef FERRY_HELPER
#undef FERRY_INFINITY
#undef FERRY_LARGER
#undef FERRY_LIMIT
#undef FERRY_LOG_TWO
#undef FERRY_MATH
#undef FERRY_MIRRORED
#undef FERRY_ONE_SIDED
#undef FERRY_PAIR
#undef FERRY_PARTS
#undef FERRY_REAL
#undef FERRY_SIGNED
#undef FERRY_SIZED
