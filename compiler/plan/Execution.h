/// \file
/// Decides what a block's threads do outside parallel regions.
#ifndef FERRY_COMPILER_PLAN_EXECUTION_H
#define FERRY_COMPILER_PLAN_EXECUTION_H

#include "abi/DeviceInterface.h"

#include "llvm/IR/Function.h"

namespace ferry {

struct ExecutionPlan {
  abi::Execution Mode;
  llvm::StringRef Reason; ///< Worded to follow "as".
};

/// Forked is the general form.
ExecutionPlan planExecution(llvm::Function &Kernel);

} // namespace ferry

#endif // FERRY_COMPILER_PLAN_EXECUTION_H
