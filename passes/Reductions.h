/// \file
/// Clang's reduction calls.
#ifndef FERRY_PASSES_REDUCTIONS_H
#define FERRY_PASSES_REDUCTIONS_H

#include "common/DeviceInterface.h"
#include "passes/Runtime.h"

namespace ferry {

inline constexpr char ParallelReduceName[] = "__kmpc_nvptx_parallel_reduce_nowait_v2";
inline constexpr char TeamsReduceName[] = "__kmpc_nvptx_teams_reduce_nowait_v2";

/// The stores that fill one of the lists of addresses that Clang hands to its callbacks, in order.
llvm::SmallVector<llvm::StoreInst *> listEntries(llvm::Function &F, const llvm::Value &List);

/// The blocks of F in which the thread that holds a reduction's total updates the original.
llvm::SmallPtrSet<const llvm::BasicBlock *, 8> blocksThatCombine(llvm::Function &F);

/// Clang moves a value between warps in a loop over its words, which keeps even a double in memory.
/// Asks for the short ones to be unrolled.
void unrollShortCopies(llvm::Function &F);

/// Replaces the reduction over the league by the form that suits the kernel.
void lowerTeamsReduction(llvm::Function &Kernel, abi::Execution Mode, const Runtime &Library);

} // namespace ferry

#endif // FERRY_PASSES_REDUCTIONS_H
