/// \file
/// Estimates of a kernel's work, from the program's own code.
#ifndef FERRY_COMPILER_PLAN_COST_H
#define FERRY_COMPILER_PLAN_COST_H

#include "compiler/plan/Verdict.h"

#include "llvm/IR/Function.h"

namespace ferry {

/// Whether the loops of a flattened kernel have bodies with no loop that wait for nothing, so that
/// all teams take about as long as each other (abi::HasEvenTeams).
Verdict hasBriefIterations(llvm::Function &Kernel);

} // namespace ferry

#endif // FERRY_COMPILER_PLAN_COST_H
