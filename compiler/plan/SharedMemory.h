/// \file
/// What a kernel's plan may take of a block's shared memory.
#ifndef FERRY_COMPILER_PLAN_SHAREDMEMORY_H
#define FERRY_COMPILER_PLAN_SHAREDMEMORY_H

#include "llvm/IR/Function.h"

namespace ferry {

/// Whether the program itself puts something there, as with omp_pteam_mem_alloc.
bool usesTeamMemory(llvm::Function &Kernel);

/// The bytes that neither the program nor the runtime needs.
uint64_t sharedBudget(llvm::Function &Kernel);

} // namespace ferry

#endif // FERRY_COMPILER_PLAN_SHAREDMEMORY_H
