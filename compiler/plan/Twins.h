/// \file
/// Decides which twins a kernel gets: see abi::Twin.
#ifndef FERRY_COMPILER_PLAN_TWINS_H
#define FERRY_COMPILER_PLAN_TWINS_H

#include "compiler/plan/KernelPlan.h"

namespace ferry {

/// Fills in Twins and the lengths of inner loops, for a plan that is otherwise complete.
void planTwins(KernelPlan &Plan);

} // namespace ferry

#endif // FERRY_COMPILER_PLAN_TWINS_H
