/// \file
/// The one function that Clang 22's <ompx.h> takes from a header which Clang 19 lacks.
#ifndef FERRY_DEVICERTL_INCLUDE_GPUINTRIN_H
#define FERRY_DEVICERTL_INCLUDE_GPUINTRIN_H

static inline unsigned __gpu_num_lanes(void) { return 32; }

#endif // FERRY_DEVICERTL_INCLUDE_GPUINTRIN_H
