/// \file
/// Unrolling that serves a GPU's loads, where LLVM would not unroll.
#ifndef FERRY_COMPILER_NVPTX_UNROLLING_H
#define FERRY_COMPILER_NVPTX_UNROLLING_H

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"

namespace ferry {

/// Marks two kinds of loop that only load, and returns whether there was one:
/// - Short ones with a step of run-time size, as CUDA's grid-stride loops. Their trip count takes a
///   division, which LLVM shuns.
/// - Those over a tile in shared memory that are a little too long for LLVM. They are bound by the
///   count of instructions, and a pair of iterations shares its counting and its vector loads.
bool unrollLoadingLoops(llvm::LoopInfo &Loops, llvm::ScalarEvolution &Evolution);

} // namespace ferry

#endif // FERRY_COMPILER_NVPTX_UNROLLING_H
