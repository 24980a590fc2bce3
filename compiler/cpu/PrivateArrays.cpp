#include "compiler/cpu/PrivateArrays.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace ferry {
namespace {

bool mayWriteSamePlace(Instruction &I, const Loop &Within, ScalarEvolution &Evolution) {
  auto *Store = dyn_cast<StoreInst>(&I);
  if (!Store || !isa<AllocaInst>(getUnderlyingObject(Store->getPointerOperand(), 0)))
    return false;
  const auto *Walk = dyn_cast<SCEVAddRecExpr>(Evolution.getSCEV(Store->getPointerOperand()));
  return !Walk || Walk->getLoop() != &Within;
}

} // namespace

bool doubtParallelLoops(LoopInfo &Loops, ScalarEvolution &Evolution) {
  bool Changed = false;
  for (Loop *Each : Loops.getLoopsInPreorder()) {
    auto WritesSamePlace = [&](BasicBlock *Block) {
      return any_of(*Block, [&](Instruction &I) { return mayWriteSamePlace(I, *Each, Evolution); });
    };
    if (!findOptionMDForLoop(Each, "llvm.loop.parallel_accesses") ||
        none_of(Each->blocks(), WritesSamePlace))
      continue;
    Each->setLoopID(makePostTransformationMetadata(
        Each->getHeader()->getContext(), Each->getLoopID(),
        {"llvm.loop.parallel_accesses", "llvm.loop.vectorize."}, {}));
    Changed = true;
  }
  return Changed;
}

} // namespace ferry
