/// \file
/// flang overflows its stack on a mapper that leads back to itself, before any plugin runs.
#ifndef FERRY_COMPILER_DRIVER_FORTRANMAPPERS_H
#define FERRY_COMPILER_DRIVER_FORTRANMAPPERS_H

#include "llvm/Support/Error.h"

namespace ferry {

/// Fails, with its line, if a construct in Fir needs such a mapper.
llvm::Error refuseEndlessMappers(llvm::StringRef Fir);

} // namespace ferry

#endif // FERRY_COMPILER_DRIVER_FORTRANMAPPERS_H
