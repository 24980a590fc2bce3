#include "compiler/lower/Atomics.h"

#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ferry {
namespace {

/// Returns the order that I had.
AtomicOrdering relax(Instruction &I) {
  auto Relax = [](auto &Access) {
    AtomicOrdering Old = Access.getOrdering();
    Access.setOrdering(AtomicOrdering::Monotonic);
    return Old;
  };
  if (auto *Load = dyn_cast<LoadInst>(&I))
    return Relax(*Load);
  if (auto *Store = dyn_cast<StoreInst>(&I))
    return Relax(*Store);
  if (auto *Update = dyn_cast<AtomicRMWInst>(&I))
    return Relax(*Update);
  auto &Exchange = cast<AtomicCmpXchgInst>(I);
  AtomicOrdering Old = Exchange.getMergedOrdering();
  Exchange.setSuccessOrdering(AtomicOrdering::Monotonic);
  Exchange.setFailureOrdering(AtomicOrdering::Monotonic);
  return Old;
}

} // namespace

void lowerOrderedAtomics(Function &F, const Runtime &Library) {
  auto FenceBefore = [&](Instruction *Next) {
    IRBuilder<> Builder(Next);
    Library.call(Builder, "__ferry_fence");
  };
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (isa<FenceInst>(I)) {
      FenceBefore(&I);
      I.eraseFromParent();
    } else if (I.isAtomic()) {
      AtomicOrdering Order = relax(I);
      if (isReleaseOrStronger(Order))
        FenceBefore(&I);
      if (isAcquireOrStronger(Order))
        FenceBefore(I.getNextNode());
    }
  }
}

} // namespace ferry
