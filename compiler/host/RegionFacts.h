/// \file
/// What only the compiler knows of a target region, for -Minfo=accel.
#ifndef FERRY_COMPILER_HOST_REGIONFACTS_H
#define FERRY_COMPILER_HOST_REGIONFACTS_H

#include "llvm/IR/Module.h"

namespace ferry {

/// Reports the file and the implicit data of each region that host code starts, and keeps that in
/// abi::RegionSection.
void reportImplicitData(llvm::Module &M);

} // namespace ferry

#endif // FERRY_COMPILER_HOST_REGIONFACTS_H
