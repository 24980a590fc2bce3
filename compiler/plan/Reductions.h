/// \file
/// Decides how each of a kernel's reductions combines its values.
#ifndef FERRY_COMPILER_PLAN_REDUCTIONS_H
#define FERRY_COMPILER_PLAN_REDUCTIONS_H

#include "abi/DeviceInterface.h"
#include "compiler/plan/Accumulators.h"

namespace ferry {

struct ReductionPlan {
  enum class Method : uint8_t {
    Threads,     ///< Shuffles within a warp, and shared memory between warps.
    Blocks,      ///< Each block fills a slot, and all threads of the last one combine them.
    MainThreads, ///< The same by one thread of each team, in a tree.
    Accumulators
  };

  Reduction Reduce;
  Method How;
  Verdict Accumulates;
  llvm::SmallVector<Accumulator, 1> Accumulators;
  /// For Blocks: whether nothing follows but the update of the originals, so that the reduction's
  /// count of blocks serves for the kernel's end too.
  bool ClosesKernel = false;
  uint32_t LateParameters = 0; ///< As in abi::KernelTraits.
};

/// Those of the kernel's regions, then those over the league.
llvm::SmallVector<ReductionPlan, 2> planReductions(llvm::Function &Kernel, abi::Execution Mode);

} // namespace ferry

#endif // FERRY_COMPILER_PLAN_REDUCTIONS_H
