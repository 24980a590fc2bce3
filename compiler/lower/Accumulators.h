/// \file
/// Carries out plan/Accumulators.h, on deviceRTL/Accumulators.cpp.
#ifndef FERRY_COMPILER_LOWER_ACCUMULATORS_H
#define FERRY_COMPILER_LOWER_ACCUMULATORS_H

#include "compiler/lower/Runtime.h"
#include "compiler/plan/Accumulators.h"

namespace ferry {

void makeAtomic(const Addition &Step);

class Accumulation {
public:
  /// Dissolves the reductions, and sends the updates of their copies elsewhere.
  Accumulation(const AccumulatorPlan &Plan, llvm::Function &Kernel, const Runtime &Library);

  /// Adds the work of the whole block, before and after all that the kernel has so far.
  void enclose() const;

private:
  void redirect(const Accumulator &Plan, llvm::Constant *State) const;

  llvm::Function &Kernel;
  const Runtime &Library;
  llvm::SmallVector<std::pair<Accumulator, llvm::Constant *>, 1> States;
};

} // namespace ferry

#endif // FERRY_COMPILER_LOWER_ACCUMULATORS_H
