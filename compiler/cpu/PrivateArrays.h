/// \file
/// Clang tells the vectoriser that the iterations of a `simd`, concurrent or dynamic loop touch no
/// common memory, although they all use one copy of each private or reduced array.
#ifndef FERRY_COMPILER_CPU_PRIVATEARRAYS_H
#define FERRY_COMPILER_CPU_PRIVATEARRAYS_H

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"

namespace ferry {

/// Takes that back for each loop whose iterations may write the same part of a local, so that the
/// vectoriser has to prove its case. Returns whether there was one.
bool doubtParallelLoops(llvm::LoopInfo &Loops, llvm::ScalarEvolution &Evolution);

} // namespace ferry

#endif // FERRY_COMPILER_CPU_PRIVATEARRAYS_H
