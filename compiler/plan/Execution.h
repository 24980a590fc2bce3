/// \file
/// Decides what a block's threads do outside parallel regions.
#ifndef FERRY_COMPILER_PLAN_EXECUTION_H
#define FERRY_COMPILER_PLAN_EXECUTION_H

#include "abi/DeviceInterface.h"
#include "compiler/plan/Repetition.h"

#include "llvm/IR/Function.h"

namespace ferry {

struct ExecutionPlan {
  abi::Execution Mode;
  llvm::StringRef Reason;                   ///< Worded to follow "as".
  std::optional<RepetitionPlan> Repetition; ///< For a Lockstep team that has code of its own.

  /// Whether the team's variables have one copy, which its first thread reduces over the league.
  bool hasMainThread() const { return Mode == abi::Execution::Forked || Repetition; }
};

bool asksAboutThreads(const llvm::CallBase &Call);
/// Whether the call may tell a thread its place, or change how many there are.
bool asksAboutGrid(const llvm::CallBase &Call);

/// Whether the kernel is worth forms that only serve its speed.
Verdict isTuned(const llvm::Function &Kernel);

/// Forked is the general form.
ExecutionPlan planExecution(llvm::Function &Kernel);

} // namespace ferry

#endif // FERRY_COMPILER_PLAN_EXECUTION_H
