/// \file
/// Lets a whole block run a team's own code together, so that nothing has to fork. Each thread
/// repeats what only computes, on its own copy of the team's variables. What another could see is
/// left to the first thread, with barriers where they are needed.
#ifndef FERRY_COMPILER_PLAN_REPETITION_H
#define FERRY_COMPILER_PLAN_REPETITION_H

#include "compiler/plan/Verdict.h"

#include "llvm/IR/Instructions.h"

namespace ferry {

/// Neighbouring instructions of one block, which the first thread runs alone.
struct GuardedRun {
  llvm::Instruction *First, *Last;
  /// Those whose values the other threads then fetch.
  llvm::SmallVector<llvm::Instruction *, 2> Results;
};

struct RepetitionPlan {
  Verdict Repeats = Verdict::yes();
  llvm::SmallVector<llvm::AllocaInst *> Shared; ///< The variables that need one copy for the team.
  llvm::SmallVector<GuardedRun> Runs;
  llvm::SmallVector<llvm::Instruction *> AfterBarrier;
};

RepetitionPlan planRepetition(llvm::Function &Kernel, uint64_t SharedBudget);

} // namespace ferry

#endif // FERRY_COMPILER_PLAN_REPETITION_H
