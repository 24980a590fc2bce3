/// \file
/// Finds kernels whose teams all take about as long as each other (abi::HasEvenTeams).
#ifndef FERRY_COMPILER_PLAN_EVENTEAMS_H
#define FERRY_COMPILER_PLAN_EVENTEAMS_H

#include "llvm/IR/Function.h"

namespace ferry {

/// Whether Kernel is one loop over the grid, whose body has no loop and waits for nothing, so that
/// no iteration can take long. Ask before its loops are lowered.
bool hasEvenTeams(llvm::Function &Kernel);

} // namespace ferry

#endif // FERRY_COMPILER_PLAN_EVENTEAMS_H
