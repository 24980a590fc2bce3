/// \file
/// Carries out plan/Accumulators.h, on deviceRTL/Accumulators.cpp.
#ifndef FERRY_COMPILER_LOWER_ACCUMULATORS_H
#define FERRY_COMPILER_LOWER_ACCUMULATORS_H

#include "compiler/lower/Runtime.h"
#include "compiler/plan/Accumulators.h"
#include "compiler/plan/Tallies.h"

namespace ferry {

void makeAtomic(const Addition &Step);

class Accumulation {
public:
  /// Dissolves the reductions, and sends the updates of their copies elsewhere.
  Accumulation(const AccumulatorPlan &Plan, llvm::Function &Kernel, const Runtime &Library);

  /// Does the same for atomic additions, at the launches that allow it.
  void tally(const TallyPlan &Plan);
  /// Adds the work of the whole block, before and after all that the kernel has so far.
  void enclose() const;

private:
  struct State {
    Accumulator Plan;
    llvm::Constant *Shared;
    bool IsTally;
    llvm::DenseMap<llvm::Function *, llvm::Value *> Originals; ///< As each function has it.
  };

  State &create(const Accumulator &Plan, bool IsTally);
  void add(llvm::IRBuilderBase &Builder, State &To, llvm::Value *Address, llvm::Value *Amount);
  llvm::Value *sharedBytes(llvm::IRBuilderBase &Builder, const State &Of) const;

  llvm::Function &Kernel;
  const Runtime &Library;
  std::vector<State> States;
};

} // namespace ferry

#endif // FERRY_COMPILER_LOWER_ACCUMULATORS_H
