/// \file
/// The functions of NVIDIA's maths library, whose names begin with __nv_.
#ifndef FERRY_ABI_LIBDEVICE_H
#define FERRY_ABI_LIBDEVICE_H

#include "llvm/ADT/StringRef.h"

namespace ferry::abi {

/// Those for which the GPU has no instruction. Each has a twin for floats, with an `f` at its end.
inline constexpr llvm::StringRef LibdeviceFunctions[] = {
    "acos",   "acosh", "asin",   "asinh", "atan",      "atan2",  "atanh",   "cbrt",      "cos",
    "cosh",   "erf",   "erfc",   "exp",   "exp10",     "exp2",   "expm1",   "fdim",      "fmod",
    "frexp",  "hypot", "ilogb",  "ldexp", "lgamma",    "llrint", "llround", "log",       "log10",
    "log1p",  "log2",  "logb",   "modf",  "nextafter", "pow",    "powi",    "remainder", "remquo",
    "scalbn", "sin",   "sincos", "sinh",  "tan",       "tanh",   "tgamma",  "j0",        "j1",
    "jn",     "y0",    "y1",     "yn"};

} // namespace ferry::abi

#endif // FERRY_ABI_LIBDEVICE_H
