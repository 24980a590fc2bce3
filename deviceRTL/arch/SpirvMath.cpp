/// \file
/// The C math library, from the OpenCL instructions that a SPIR-V module may import.

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and lists.
#define FERRY_FORWARD(Result, Name, Instruction, Parameters, Arguments)                            \
  Result __spirv_ocl_##Instruction Parameters;                                                     \
  extern "C" Result Name Parameters { return __spirv_ocl_##Instruction Arguments; }

#define FERRY_UNARY(T, Name, Instruction) FERRY_FORWARD(T, Name, Instruction, (T X), (X))
#define FERRY_BINARY(T, Name, Instruction) FERRY_FORWARD(T, Name, Instruction, (T X, T Y), (X, Y))
#define FERRY_TERNARY(T, Name, Instruction)                                                        \
  FERRY_FORWARD(T, Name, Instruction, (T X, T Y, T Z), (X, Y, Z))
#define FERRY_SCALING(T, Name, Instruction)                                                        \
  FERRY_FORWARD(T, Name, Instruction, (T X, int Power), (X, Power))
#define FERRY_EXPONENT(T, Name, Instruction) FERRY_FORWARD(int, Name, Instruction, (T X), (X))
#define FERRY_TO_LONG(T, Name, Instruction)                                                        \
  extern "C" long Name(T X) { return static_cast<long>(__spirv_ocl_##Instruction(X)); }
#define FERRY_TO_LONG_LONG(T, Name, Instruction)                                                   \
  extern "C" long long Name(T X) { return static_cast<long long>(__spirv_ocl_##Instruction(X)); }

// Those with a second result are built from simpler instructions, which take no pointer.
#define FERRY_SINCOS(T, Name, Unused)                                                              \
  extern "C" void Name(T X, T *Sine, T *Cosine) {                                                  \
    *Sine = __spirv_ocl_sin(X);                                                                    \
    *Cosine = __spirv_ocl_cos(X);                                                                  \
  }
#define FERRY_MODF(T, Name, Unused)                                                                \
  extern "C" T Name(T X, T *Whole) {                                                               \
    *Whole = __spirv_ocl_trunc(X);                                                                 \
    return __spirv_ocl_copysign(__builtin_isinf(X) ? T{0} : X - *Whole, X);                        \
  }
#define FERRY_FREXP(T, Name, Unused)                                                               \
  extern "C" T Name(T X, int *Power) {                                                             \
    *Power = X != 0 && __builtin_isfinite(X) ? __spirv_ocl_ilogb(X) + 1 : 0;                       \
    return __spirv_ocl_ldexp(X, -*Power);                                                          \
  }
// NOLINTEND(bugprone-macro-parentheses)

#define FERRY_AS(Form, Name, Instruction)                                                          \
  FERRY_##Form(double, Name, Instruction) FERRY_##Form(float, Name##f, Instruction)
#define FERRY_MATH(Form, Name) FERRY_AS(Form, Name, Name)

// clang-format off
FERRY_MATH(UNARY, acos)  FERRY_MATH(UNARY, acosh)  FERRY_MATH(UNARY, asin)   FERRY_MATH(UNARY, asinh)
FERRY_MATH(UNARY, atan)  FERRY_MATH(UNARY, atanh)  FERRY_MATH(UNARY, cbrt)   FERRY_MATH(UNARY, ceil)
FERRY_MATH(UNARY, cos)   FERRY_MATH(UNARY, cosh)   FERRY_MATH(UNARY, erf)    FERRY_MATH(UNARY, erfc)
FERRY_MATH(UNARY, exp)   FERRY_MATH(UNARY, exp2)   FERRY_MATH(UNARY, exp10)  FERRY_MATH(UNARY, expm1)
FERRY_MATH(UNARY, fabs)  FERRY_MATH(UNARY, floor)  FERRY_MATH(UNARY, lgamma) FERRY_MATH(UNARY, log)
FERRY_MATH(UNARY, log10) FERRY_MATH(UNARY, log1p)  FERRY_MATH(UNARY, log2)   FERRY_MATH(UNARY, logb)
FERRY_MATH(UNARY, rint)  FERRY_MATH(UNARY, round)  FERRY_MATH(UNARY, sin)    FERRY_MATH(UNARY, sinh)
FERRY_MATH(UNARY, sqrt)  FERRY_MATH(UNARY, tan)    FERRY_MATH(UNARY, tanh)   FERRY_MATH(UNARY, tgamma)
FERRY_MATH(UNARY, trunc) FERRY_AS(UNARY, nearbyint, rint)

FERRY_MATH(BINARY, atan2) FERRY_MATH(BINARY, copysign)  FERRY_MATH(BINARY, fdim)
FERRY_MATH(BINARY, fmax)  FERRY_MATH(BINARY, fmin)      FERRY_MATH(BINARY, fmod)
FERRY_MATH(BINARY, hypot) FERRY_MATH(BINARY, nextafter) FERRY_MATH(BINARY, pow)
FERRY_MATH(BINARY, remainder)

FERRY_MATH(TERNARY, fma)
FERRY_MATH(SCALING, ldexp)               FERRY_AS(SCALING, scalbn, ldexp)
FERRY_MATH(EXPONENT, ilogb)
FERRY_AS(TO_LONG, lrint, rint)           FERRY_AS(TO_LONG, lround, round)
FERRY_AS(TO_LONG_LONG, llrint, rint)     FERRY_AS(TO_LONG_LONG, llround, round)
FERRY_MATH(SINCOS, sincos)               FERRY_MATH(MODF, modf)    FERRY_MATH(FREXP, frexp)
    // clang-format on
