/// \file
/// Shares out flang's loops afresh. Its own code gives every team all iterations of a combined loop
/// that has a schedule, and knows no schedule that suits a GPU.
#ifndef FERRY_COMPILER_READER_FLANG_LOOPS_H
#define FERRY_COMPILER_READER_FLANG_LOOPS_H

#include "compiler/ir/Calls.h"
#include "compiler/reader/flang/Notes.h"

#include "llvm/Support/Error.h"

namespace ferry::flang {

/// Writes on each loop of F what the notes say of it.
llvm::Error annotateLoops(llvm::Function &F, const Notes &Known);
bool hasCombinedLoop(llvm::Function &F);

void shareLoopsOnCpu(llvm::Function &F);
/// Gives them the form of reader/Loops.h. If F is the region of a combined loop, its third and
/// fourth parameters are free for the bounds of a team's piece.
void shareLoopsOnGpu(llvm::Function &F);

} // namespace ferry::flang

#endif // FERRY_COMPILER_READER_FLANG_LOOPS_H
