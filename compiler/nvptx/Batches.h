/// \file
/// A thread that loads a few bytes and then stores has too little in flight to use the memory's
/// bandwidth. So a brief loop over the grid runs in batches of iterations, whose loads come first.
///
/// That is for the fast form, which a launch takes only if the number of teams is Ferry's to
/// choose. Any two iterations could then be in different teams, so none may count on another's
/// stores.
#ifndef FERRY_COMPILER_NVPTX_BATCHES_H
#define FERRY_COMPILER_NVPTX_BATCHES_H

#include "llvm/Analysis/LoopInfo.h"

namespace ferry {

/// Has LLVM unroll each short loop with a BatchHint and no branch that first loads and then stores,
/// in memory that all teams share. Returns whether there was one.
bool markBatches(llvm::LoopInfo &Loops);

/// Whether Block holds several iterations of such a loop.
bool holdsBatch(const llvm::BasicBlock &Block);
/// Moves their loads, with what those need, ahead of the rest.
void loadFirst(llvm::BasicBlock &Block);

} // namespace ferry

#endif // FERRY_COMPILER_NVPTX_BATCHES_H
