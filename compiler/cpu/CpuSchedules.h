/// \file
/// Keeps the CPU device's loops off two schedules on which libomp gives wrong answers.
#ifndef FERRY_COMPILER_CPU_CPUSCHEDULES_H
#define FERRY_COMPILER_CPU_CPUSCHEDULES_H

#include "llvm/IR/Module.h"

namespace ferry {

/// Leaves the host's code as it is.
void repairCpuSchedules(llvm::Module &M);

} // namespace ferry

#endif // FERRY_COMPILER_CPU_CPUSCHEDULES_H
