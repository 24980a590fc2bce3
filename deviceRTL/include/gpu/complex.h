/// \file
/// The system's <complex.h>, and its functions for GPUs. They are not in the device runtime because
/// they need NVIDIA's math library, which Clang links in before that.
#include_next <complex.h>

// In strict C++ the header above declares none of them, and their names stay the program's.
// With -nogpuinc it has not declared NVIDIA's library.
#if defined(_COMPLEX_H) && defined(_OPENMP) && !defined(FERRY_DEVICERTL_INCLUDE_GPU_COMPLEX_H) &&  \
    (defined(__SPIRV__) || (defined(__NVPTX__) && defined(__CLANG_CUDA_LIBDEVICE_DECLARES_H__)))
#define FERRY_DEVICERTL_INCLUDE_GPU_COMPLEX_H

#ifdef __cplusplus
extern "C" {
#endif
#pragma omp begin declare variant match(device = {kind("gpu")})

#define FERRY_REAL double
#define FERRY_SIZED(Name) Name
#define FERRY_LIMIT(Name) __DBL_##Name##__
#include "ferry_complex.inc"

#define FERRY_REAL float
#define FERRY_SIZED(Name) Name##f
#define FERRY_LIMIT(Name) __FLT_##Name##__
#include "ferry_complex.inc"

#pragma omp end declare variant
#ifdef __cplusplus
}
#endif

#endif
