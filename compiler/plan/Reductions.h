/// \file
/// Decides how each of a kernel's reductions combines its values.
#ifndef FERRY_COMPILER_PLAN_REDUCTIONS_H
#define FERRY_COMPILER_PLAN_REDUCTIONS_H

#include "compiler/plan/Additions.h"
#include "compiler/plan/Verdict.h"
#include "compiler/reader/Reductions.h"

namespace ferry {

struct ReductionPlan {
  enum class Method : uint8_t {
    Threads,     ///< Shuffles within a warp, and shared memory between warps.
    Blocks,      ///< Each block fills a slot, and all threads of the last one combine them.
    MainThreads, ///< The same by one thread of each team, in a tree.
    // Where values cannot be moved, every thread that has some updates the originals itself.
    Atomics,
    Turns
  };

  Reduction Reduce;
  Method How;
  Verdict Moves;
  llvm::SmallVector<Addition, 1> Additions; ///< For Atomics.
  /// For Blocks: whether nothing follows but the update of the originals, so that the reduction's
  /// count of blocks serves for the kernel's end too.
  bool ClosesKernel = false;
  uint32_t LateParameters = 0; ///< As in abi::KernelTraits.

  bool usesSlots() const { return How == Method::Blocks || How == Method::MainThreads; }
};

/// Whether a copy of the private values' bytes is as good as they are.
Verdict canMoveValues(const Reduction &Reduce);

/// Empty unless the update of the originals is nothing but additions.
llvm::SmallVector<Addition, 1> additionsToOriginals(const Reduction &Reduce);

/// Where each item lies in a team's slot, and then the slot's size.
llvm::SmallVector<uint64_t> slotLayout(const Reduction &Reduce);

/// The general form, for a reduction over a region in any function.
ReductionPlan planReduction(const Reduction &Reduce);
/// Those of the kernel's regions, then those over the league.
llvm::SmallVector<ReductionPlan, 2> planReductions(llvm::Function &Kernel, bool HasMainThread);

} // namespace ferry

#endif // FERRY_COMPILER_PLAN_REDUCTIONS_H
