/// \file
/// Unrolling that lets a thread have several loads in flight, where LLVM would not.
#ifndef FERRY_COMPILER_NVPTX_UNROLLING_H
#define FERRY_COMPILER_NVPTX_UNROLLING_H

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"

namespace ferry {

/// Marks the short loops that load with a step of run-time size, as CUDA's grid-stride loops do.
/// Their trip count takes a division, which LLVM shuns. Returns whether there was one.
bool unrollStridedLoops(llvm::LoopInfo &Loops, llvm::ScalarEvolution &Evolution);

} // namespace ferry

#endif // FERRY_COMPILER_NVPTX_UNROLLING_H
