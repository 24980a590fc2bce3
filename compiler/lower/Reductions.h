/// \file
/// Reductions. The general form needs only new movers: the runtime has the function that the front
/// end calls for a region.
#ifndef FERRY_COMPILER_LOWER_REDUCTIONS_H
#define FERRY_COMPILER_LOWER_REDUCTIONS_H

#include "compiler/lower/Runtime.h"
#include "compiler/plan/Reductions.h"

namespace ferry {

void lowerReduction(const ReductionPlan &Plan, const Runtime &Library);

} // namespace ferry

#endif // FERRY_COMPILER_LOWER_REDUCTIONS_H
