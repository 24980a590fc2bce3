#include "compiler/nvptx/Unrolling.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace ferry {
namespace {

constexpr unsigned MostInstructions = 32, Copies = 4;

/// A store would keep later loads behind it.
bool onlyLoadsBriefly(const Loop &L) {
  unsigned Size = 0;
  bool LoadsFromAfar = false;
  for (const BasicBlock *Block : L.blocks())
    for (const Instruction &I : Block->instructionsWithoutDebug()) {
      if (++Size > MostInstructions || I.mayHaveSideEffects() ||
          (isa<CallBase>(I) && !isa<IntrinsicInst>(I)))
        return false;
      if (const auto *Load = dyn_cast<LoadInst>(&I))
        LoadsFromAfar |= isa<Argument, LoadInst>(getUnderlyingObject(Load->getPointerOperand()));
    }
  return LoadsFromAfar;
}

bool dividesToCount(const Loop &L, ScalarEvolution &Evolution) {
  const SCEV *Count = Evolution.getBackedgeTakenCount(&L);
  return !isa<SCEVCouldNotCompute>(Count) && SCEVExprContains(Count, [](const SCEV *Part) {
    return isa<SCEVUDivExpr>(Part) && !isa<SCEVConstant>(cast<SCEVUDivExpr>(Part)->getRHS());
  });
}

} // namespace

bool unrollStridedLoops(LoopInfo &Loops, ScalarEvolution &Evolution) {
  bool Found = false;
  for (Loop *L : Loops.getLoopsInPreorder())
    if (L->isInnermost() && hasUnrollTransformation(L) == TM_Unspecified && onlyLoadsBriefly(*L) &&
        dividesToCount(*L, Evolution)) {
      addStringMetadataToLoop(L, "llvm.loop.unroll.count", Copies);
      Found = true;
    }
  return Found;
}

} // namespace ferry
