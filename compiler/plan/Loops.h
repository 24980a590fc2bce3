/// \file
/// Decides how loops with a static schedule are shared out.
#ifndef FERRY_COMPILER_PLAN_LOOPS_H
#define FERRY_COMPILER_PLAN_LOOPS_H

#include "abi/DeviceInterface.h"
#include "compiler/plan/Verdict.h"
#include "compiler/reader/Loops.h"

namespace ferry {

struct LoopPlan {
  StaticLoop Loop;
  abi::Sharing Among;
  /// Of a distribute loop: whether it and the loops of its regions become one, over the grid.
  Verdict Flattens = Verdict::yes();
  /// Whether it ends by a count of its pieces. The front end's own test overflows on long loops.
  bool IsCounted = false;
  /// With no region to share a piece out, it is one party's work, whatever the front end chose.
  bool HasPiecesOfOne = false;
  bool MayUnroll = true;
  /// What is computed ahead of a loop holds registers throughout it.
  bool MayHoist = true;
  /// Though it may not be unrolled otherwise, it may become batches of abi::BatchLength iterations.
  bool MayBatch = false;
  /// The kernel's twins, in which it is short enough, find its indices in 32 bits.
  bool HasNarrowForm = false;
};

/// Few means that a thread will seldom run more than one piece, so unrolling is a loss.
enum class Pieces : uint8_t { Few, Many };

Verdict canFlatten(const StaticLoop &Distribute);
/// Whether the trip count that a launch may report for a kernel's loop is sure to be right.
Verdict canHostCount(const StaticLoop &Distribute);

/// Whether the region may come to a loop whose threads ask for one piece after another.
bool mayDispatch(const Region &Inner);

/// The general form, for each loop of any function.
llvm::SmallVector<LoopPlan> planLoops(llvm::Function &F);
/// The loops of Kernel and of its regions. Expected holds for those that span the league.
llvm::SmallVector<LoopPlan> planKernelLoops(llvm::Function &Kernel, Pieces Expected);

} // namespace ferry

#endif // FERRY_COMPILER_PLAN_LOOPS_H
