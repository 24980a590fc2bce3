/// \file
/// The fast ways to run a kernel let each GPU thread do what OpenMP gives to a whole team. These
/// tests say whether the program could tell.
#ifndef FERRY_COMPILER_PLAN_REPLICATION_H
#define FERRY_COMPILER_PLAN_REPLICATION_H

#include "compiler/plan/Verdict.h"

#include "llvm/IR/Function.h"

namespace ferry {

/// Whether the regions of a kernel behave the same if each thread has its own copy of the team's
/// variables, and of what those own.
Verdict canReplicateTeamLocals(llvm::Function &Kernel);

} // namespace ferry

#endif // FERRY_COMPILER_PLAN_REPLICATION_H
