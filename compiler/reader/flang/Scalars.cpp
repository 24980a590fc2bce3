#include "compiler/reader/flang/Scalars.h"

#include "compiler/ir/Variables.h"
#include "compiler/reader/flang/Loops.h"
#include "compiler/reader/flang/Records.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace ferry::flang {
namespace {

/// Null if the one construct in its function does not take it.
LoadInst *insideFork(Value &Address, Function &F) {
  for (CallInst *Fork : callsIn(F, isFork))
    if (AllocaInst *Record = recordOf(*Fork))
      for (const auto &[Field, Store] : accessesOf<StoreInst>(*Record))
        if (Store->getValueOperand() == &Address)
          return accessesOf<LoadInst>(*bodyOf(*Fork).getArg(2)).lookup(Field);
  return nullptr;
}

bool isReduced(const Value &Address) {
  return any_of(Address.users(), [](const User *Each) {
    return isa<StoreInst>(Each) &&
           any_of(*cast<StoreInst>(Each)->getParent(), [](const Instruction &I) {
             return isa<CallInst>(I) &&
                    calleeName(cast<CallInst>(I)).starts_with("__kmpc_end_reduce");
           });
  });
}

} // namespace

void localise(Argument &Original, unsigned Bytes, bool IsMappedBack) {
  LoadInst *OfTeam = insideFork(Original, *Original.getParent());
  LoadInst *Shared = OfTeam ? insideFork(*OfTeam, *OfTeam->getFunction()) : nullptr;
  if (!Shared || !hasCombinedLoop(*Shared->getFunction()) || isReduced(*Shared))
    return;
  Function &Body = *Shared->getFunction();
  IRBuilder<> Builder(Shared->getNextNode());
  Type *Bits = Builder.getIntNTy(8 * Bytes);
  const Align Alignment = commonAlignment(Align(4), Bytes);
  AllocaInst *Copy = createLocal(Body, Bits);
  Shared->replaceAllUsesWith(Copy);
  Value *Before = Builder.CreateAlignedLoad(Bits, Shared, Alignment);
  Builder.CreateStore(Before, Copy);
  if (!IsMappedBack && Original.hasOneUse() && OfTeam->hasOneUse())
    return;

  Instruction *Return =
      find_if(Body, [](BasicBlock &Each) { return isa<ReturnInst>(Each.back()); })->getTerminator();
  Builder.SetInsertPoint(Return);
  Value *After = Builder.CreateLoad(Bits, Copy);
  Builder.SetInsertPoint(
      SplitBlockAndInsertIfThen(Builder.CreateICmpNE(After, Before), Return, false));
  Builder.CreateAlignedStore(After, Shared, Alignment);
}

} // namespace ferry::flang
