/// \file
/// Worksharing and distribute loops.
#ifndef FERRY_COMPILER_LOWER_LOOPS_H
#define FERRY_COMPILER_LOWER_LOOPS_H

#include "compiler/lower/Runtime.h"
#include "compiler/plan/Loops.h"

namespace ferry {

/// On a loop whose plan has MayBatch.
inline constexpr char BatchHint[] = "ferry.loop.batch";

/// Replaces the loop's call, which ends its view.
void lowerLoop(const LoopPlan &Plan, const Runtime &Library);

/// Has the regions that F starts set up the counters of dispatched loops, if they may need them.
void prepareDispatch(llvm::Function &F, const Runtime &Library);

/// Gives the loops of F whose threads ask for one piece after another a place for their state.
void lowerDispatchedLoops(llvm::Function &F);

/// Drops the requests to vectorise that `simd` leaves. A GPU's lanes are its threads, and the
/// vectoriser warns of each request that it cannot meet.
void dropVectorHints(llvm::Function &F);

} // namespace ferry

#endif // FERRY_COMPILER_LOWER_LOOPS_H
