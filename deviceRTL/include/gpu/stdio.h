/// \file
/// The system's <stdio.h>. Clang 22's additions to it do not compile inside an extern "C++", which
/// is where libstdc++'s <ccomplex> and <ctgmath> put them.
#ifdef __cplusplus
extern "C" {
#endif
#include_next <stdio.h>

// Clang 22 says this itself. Without it a region would be given the host's streams.
#if defined(_OPENMP) && __clang_major__ < 22
#pragma omp begin declare target
extern FILE *stdout, *stderr;
#pragma omp end declare target
#endif

#ifdef __cplusplus
}
#endif
