/// \file
/// Where local variables live. Clang asks the runtime for each one whose address is taken, in case
/// another thread sees it. Most can go back on the stack; the rest need the block's shared memory.
#ifndef FERRY_COMPILER_LOWER_LOCALS_H
#define FERRY_COMPILER_LOWER_LOCALS_H

#include "compiler/lower/Runtime.h"
#include "compiler/plan/Variables.h"

namespace ferry {

/// Puts F's locals on the stack, which is right unless one of the functions below moves them on.
void makeLocalsPrivate(llvm::Function &F, const Runtime &Library);

/// For a function of the program's, which cannot know until it runs whether its thread may fork.
void shareFunctionLocals(llvm::Function &F, const Runtime &Library);

/// Replaces the kernel's regions, which ends their views.
void placeTeamVariables(llvm::Function &Kernel, const VariablePlan &Plan, const Runtime &Library);

} // namespace ferry

#endif // FERRY_COMPILER_LOWER_LOCALS_H
