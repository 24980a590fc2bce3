/// \file
/// Carries out a RepetitionPlan, but for the kernel's regions.
#ifndef FERRY_COMPILER_LOWER_GUARDS_H
#define FERRY_COMPILER_LOWER_GUARDS_H

#include "compiler/lower/Runtime.h"
#include "compiler/plan/Repetition.h"

namespace ferry {

void addGuards(const RepetitionPlan &Plan, const Runtime &Library);

} // namespace ferry

#endif // FERRY_COMPILER_LOWER_GUARDS_H
