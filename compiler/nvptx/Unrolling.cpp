#include "compiler/nvptx/Unrolling.h"

#include "compiler/ir/Variables.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace ferry {
namespace {

struct Body {
  unsigned Size = 0;
  bool LoadsFromAfar = false, LoadsShared = false;
};

/// None if the loop does more than load and compute: a store would keep later loads behind it.
std::optional<Body> describe(const Loop &L) {
  Body Found;
  for (const BasicBlock *Block : L.blocks())
    for (const Instruction &I : Block->instructionsWithoutDebug()) {
      if (I.mayHaveSideEffects() || (isa<CallBase>(I) && !isa<IntrinsicInst>(I)))
        return std::nullopt;
      ++Found.Size;
      if (const auto *Load = dyn_cast<LoadInst>(&I)) {
        const Value *Object = getUnderlyingObject(Load->getPointerOperand());
        Found.LoadsFromAfar |= isa<Argument, LoadInst>(Object);
        Found.LoadsShared |= Object->getType()->getPointerAddressSpace() == SharedAddressSpace;
      }
    }
  return Found;
}

bool dividesToCount(const Loop &L, ScalarEvolution &Evolution) {
  const SCEV *Count = Evolution.getBackedgeTakenCount(&L);
  return !isa<SCEVCouldNotCompute>(Count) && SCEVExprContains(Count, [](const SCEV *Part) {
    return isa<SCEVUDivExpr>(Part) && !isa<SCEVConstant>(cast<SCEVUDivExpr>(Part)->getRHS());
  });
}

unsigned copiesOf(const Loop &L, ScalarEvolution &Evolution) {
  constexpr unsigned LongestStrided = 32, ShortestOverTile = 48, LongestOverTile = 96;
  const std::optional<Body> Found = describe(L);
  if (!Found)
    return 1;
  if (Found->Size <= LongestStrided && Found->LoadsFromAfar && dividesToCount(L, Evolution))
    return 4;
  const bool IsOverTile = Found->LoadsShared && L.getNumBlocks() == 1 &&
                          Found->Size >= ShortestOverTile && Found->Size <= LongestOverTile;
  return IsOverTile && Evolution.getSmallConstantTripMultiple(&L) % 2 == 0 ? 2 : 1;
}

} // namespace

bool unrollLoadingLoops(LoopInfo &Loops, ScalarEvolution &Evolution) {
  bool Found = false;
  for (Loop *L : Loops.getLoopsInPreorder())
    if (L->isInnermost() && hasUnrollTransformation(L) == TM_Unspecified)
      if (const unsigned Copies = copiesOf(*L, Evolution); Copies > 1) {
        addStringMetadataToLoop(L, "llvm.loop.unroll.count", Copies);
        Found = true;
      }
  return Found;
}

} // namespace ferry
