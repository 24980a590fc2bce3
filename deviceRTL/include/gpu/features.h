/// \file
/// The system's <features.h>. GPUs have none of glibc's fortified functions.
#if defined(__NVPTX__) || defined(__SPIRV__)
#undef _FORTIFY_SOURCE
#endif
#include_next <features.h>
