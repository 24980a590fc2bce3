/// \file
/// The private copies of a `+` reduction, and what a kernel does with them.
#ifndef FERRY_COMPILER_PLAN_SUMCOPIES_H
#define FERRY_COMPILER_PLAN_SUMCOPIES_H

#include "compiler/plan/Additions.h"
#include "compiler/reader/Reductions.h"

namespace ferry {

struct SumCopy {
  llvm::Type *element() const { return ToOriginal.Load->getType(); }
  /// Whether the threads of a warp may update different elements.
  bool isScattered() const;

  llvm::AllocaInst *Array;
  llvm::Value *Original; ///< Its first element, known wherever the copy is used.
  Addition ToOriginal;   ///< The step that adds an element to its original, after the reduction.
  llvm::LoadInst *Total; ///< That element.

  /// If so, what follows is complete, also for the regions that the copy is handed to.
  bool IsOnlyAddedTo = false;
  bool EntersRegion = false;
  llvm::SmallVector<Addition> Updates;
  llvm::SmallVector<llvm::Instruction *> Obsolete; ///< What clears it, and its lifetime markers.
};

/// Empty unless every item is a sum of numbers of 32 or 64 bits.
llvm::SmallVector<SumCopy, 1> sumCopiesOf(const Reduction &Reduce);

} // namespace ferry

#endif // FERRY_COMPILER_PLAN_SUMCOPIES_H
