/// \file
/// What a kernel's plan may take of a block's shared memory.
#ifndef FERRY_COMPILER_PLAN_SHAREDMEMORY_H
#define FERRY_COMPILER_PLAN_SHAREDMEMORY_H

#include "llvm/IR/Instructions.h"

namespace ferry {

/// What every driver can give.
inline constexpr uint64_t StrictestSharedAlignment = 128;
/// That of the widest load.
inline constexpr uint64_t TeamArrayAlignment = 16;

llvm::Align sharedAlignmentOf(const llvm::AllocaInst &Local);

/// Whether the program itself puts something there, as with omp_pteam_mem_alloc.
bool usesTeamMemory(llvm::Function &Kernel);

/// The bytes that neither the program nor the runtime needs.
uint64_t sharedBudget(llvm::Function &Kernel);

} // namespace ferry

#endif // FERRY_COMPILER_PLAN_SHAREDMEMORY_H
