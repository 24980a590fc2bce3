/// \file
/// What only the compiler knows of a target region, for -Minfo=accel.
#ifndef FERRY_COMPILER_HOST_REGIONFACTS_H
#define FERRY_COMPILER_HOST_REGIONFACTS_H

#include "abi/DeviceInterface.h"

#include "llvm/IR/Module.h"

namespace ferry {

/// Marks a kernel with the way in which it runs, for the device link to report.
void recordExecution(llvm::Function &Kernel, abi::Execution Mode);

/// Reports the file and the implicit data of each region that host code starts, if a report is
/// being made. Changes nothing.
void reportImplicitData(llvm::Module &M);

} // namespace ferry

#endif // FERRY_COMPILER_HOST_REGIONFACTS_H
