/// \file
/// flang's reductions. That of a combined loop over the league stands inside its region, after the
/// one over the threads, where every thread has a copy for its team.
#ifndef FERRY_COMPILER_READER_FLANG_REDUCTIONS_H
#define FERRY_COMPILER_READER_FLANG_REDUCTIONS_H

#include "compiler/ir/Calls.h"

namespace ferry::flang {

bool startsReduction(const llvm::CallBase &Call);

/// Keeps the teams of a combined loop from updating the originals at the same time.
void reduceOnCpu(llvm::Function &F);

/// If Body has a combined loop that reduces numbers over the league, takes that reduction out to
/// follow Fork. The originals are parameters of Body. Returns the pairs of a copy in Body and the
/// team's variable that it is to become.
llvm::SmallVector<std::pair<llvm::AllocaInst *, llvm::Value *>>
moveLeaguesReduction(llvm::Function &Body, llvm::CallInst &Fork,
                     llvm::function_ref<llvm::Value *(llvm::Value *)> Outside);

/// Gives them the form of reader/Reductions.h, as also `copyprivate`.
void reduceOnGpu(llvm::Function &F);

} // namespace ferry::flang

#endif // FERRY_COMPILER_READER_FLANG_REDUCTIONS_H
