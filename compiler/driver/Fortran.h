/// \file
/// ferry-fc's builds. flang compiles each source for the host, Clang compiles what the pass plugin
/// has taken from it for the devices, and Clang links.
#ifndef FERRY_COMPILER_DRIVER_FORTRAN_H
#define FERRY_COMPILER_DRIVER_FORTRAN_H

#include "compiler/driver/Arguments.h"

namespace ferry {

/// Returns the exit status.
int buildFortran(const Flags &Arguments);

} // namespace ferry

#endif // FERRY_COMPILER_DRIVER_FORTRAN_H
