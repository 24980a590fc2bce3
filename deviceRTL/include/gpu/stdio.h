/// \file
/// The system's <stdio.h>. Clang 22's additions to it do not compile inside an extern "C++", which
/// is where libstdc++'s <ccomplex> and <ctgmath> put them.
#ifdef __cplusplus
extern "C" {
#endif
#include_next <stdio.h>
#ifdef __cplusplus
}
#endif
