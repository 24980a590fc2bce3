/// \file
/// Moves the locals that other threads may reach off a thread's stack.
#ifndef FERRY_COMPILER_LOWER_LOCALS_H
#define FERRY_COMPILER_LOWER_LOCALS_H

#include "compiler/lower/Runtime.h"
#include "compiler/plan/Variables.h"

namespace ferry {

/// For a function of the program's, which cannot know until it runs whether its thread may fork.
void shareFunctionLocals(llvm::Function &F, const Runtime &Library);

void moveToSharedMemory(llvm::AllocaInst &Local, uint64_t Bytes);

/// Replaces the kernel's regions, which ends their views.
void placeTeamVariables(llvm::Function &Kernel, const VariablePlan &Plan, const Runtime &Library);

} // namespace ferry

#endif // FERRY_COMPILER_LOWER_LOCALS_H
