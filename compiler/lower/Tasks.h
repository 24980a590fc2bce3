/// \file
/// Explicit tasks, which run where they are created (deviceRTL/Tasks.cpp).
#ifndef FERRY_COMPILER_LOWER_TASKS_H
#define FERRY_COMPILER_LOWER_TASKS_H

#include "compiler/lower/Runtime.h"

namespace ferry {

/// Puts the tasks that F creates on its stack, and calls their entries directly.
void lowerTasks(llvm::Function &F, const Runtime &Library);

} // namespace ferry

#endif // FERRY_COMPILER_LOWER_TASKS_H
