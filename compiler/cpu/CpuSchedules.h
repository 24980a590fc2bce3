/// \file
/// Makes the CPU device's dynamic schedules monotonic. Otherwise libomp's threads steal work, and a
/// `lastprivate` value can be overwritten.
#ifndef FERRY_COMPILER_CPU_CPUSCHEDULES_H
#define FERRY_COMPILER_CPU_CPUSCHEDULES_H

#include "llvm/IR/Module.h"

namespace ferry {

/// Leaves the host's code as it is.
void repairCpuSchedules(llvm::Module &M);

} // namespace ferry

#endif // FERRY_COMPILER_CPU_CPUSCHEDULES_H
