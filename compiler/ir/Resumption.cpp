#include "compiler/ir/Resumption.h"

#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace ferry {

void spillAcrossResumptions(Function &F) {
  DominatorTree Tree(F);
  SmallVector<Instruction *> Crossing;
  for (Instruction &I : instructions(F))
    if (any_of(I.uses(), [&](const Use &U) { return !Tree.dominates(&I, U); }))
      Crossing.push_back(&I);
  for (Instruction *I : Crossing)
    DemoteRegToStack(*I);
}

} // namespace ferry
