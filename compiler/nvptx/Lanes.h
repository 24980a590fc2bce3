/// \file
/// Finishes a twin with Lanes, in which a warp runs one iteration of the kernel's loop. Its lanes
/// share the `simd` loops, and all repeat the rest. They then store the same values, which is
/// harmless once they have all made the loads that come before.
#ifndef FERRY_COMPILER_NVPTX_LANES_H
#define FERRY_COMPILER_NVPTX_LANES_H

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/Dominators.h"

namespace ferry {

/// For simplified loops that have not been unrolled. Leaves the twin unfinished unless each of the
/// program's innermost loops is such a one, walks along memory, and hands on only reductions.
/// Returns whether F may have changed.
bool shareSimdLoops(llvm::Function &F, llvm::DominatorTree &Tree, llvm::LoopInfo &Loops,
                    llvm::ScalarEvolution &Evolution);

} // namespace ferry

#endif // FERRY_COMPILER_NVPTX_LANES_H
