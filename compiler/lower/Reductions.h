/// \file
/// Clang's reduction calls.
#ifndef FERRY_COMPILER_LOWER_REDUCTIONS_H
#define FERRY_COMPILER_LOWER_REDUCTIONS_H

#include "abi/DeviceInterface.h"
#include "compiler/lower/Runtime.h"

namespace ferry {

using BlockSet = llvm::SmallPtrSet<const llvm::BasicBlock *, 8>;

inline constexpr char ParallelReduceName[] = "__kmpc_nvptx_parallel_reduce_nowait_v2";
inline constexpr char TeamsReduceName[] = "__kmpc_nvptx_teams_reduce_nowait_v2";

/// Part of the name of each function in which Clang applies a reduction's operators. Kernels are
/// named after the program's functions, so this must be no part of an ordinary identifier.
inline constexpr char CombinerName[] = "omp$reduction$reduction_func";

/// The operand of either reduce call that holds the list. The two movers follow it.
llvm::Use &reductionList(llvm::CallInst &Reduce);

/// The stores that fill one of the lists of addresses that Clang hands to its callbacks, in order.
llvm::SmallVector<llvm::StoreInst *> listEntries(llvm::Function &F, const llvm::Value &List);

/// The bytes of the variable that such a store names, or 0 if they are not constant.
uint64_t sizeOfEntry(const llvm::StoreInst &Entry);

/// The blocks of F in which the thread that holds a reduction's total updates the original.
BlockSet blocksThatCombine(llvm::Function &F);

/// Replaces the reduction over the league by the form that suits the kernel. Returns the value of
/// KernelTraits::LateParameters.
uint32_t lowerTeamsReduction(llvm::Function &Kernel, abi::Execution Mode, const Runtime &Library);

} // namespace ferry

#endif // FERRY_COMPILER_LOWER_REDUCTIONS_H
