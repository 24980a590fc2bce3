/// \file
/// Clang's variants of std::complex's functions for NVIDIA GPUs. Clang 19's `conj` clashes with
/// that of C++20's library, which needs no variant, and so it gets another name.
#pragma push_macro("conj")
#undef conj
#define conj __ferry_unused_conj
#include_next <complex_cmath.h>
#pragma pop_macro("conj")
