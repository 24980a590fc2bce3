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

/// Threads can talk through a scalar only by atomics or under a lock.
bool mayBeSynchronised(const Uses &Of, const Function &Region) {
  return Of.IsAtomic || reaches(Region, [](const CallBase &Call) {
           return calleeName(Call).starts_with("__kmpc_critical") ||
                  calleeName(Call).ends_with("_lock");
         });
}

Uses usesOf(Argument &Original) {
  return Uses::of(Original, 0, Original.getParent()->getDataLayout());
}

} // namespace

bool isSharedByTeams(Argument &Original) {
  Function &Region = *Original.getParent();
  const Uses All = usesOf(Original);
  return !All.onlyReads() && mayBeSynchronised(All, Region) &&
         !callsIn(Region, "__kmpc_fork_teams").empty();
}

void makePrivate(Argument &Original, Type *Scalar) {
  Function &Region = *Original.getParent();
  if (const Uses All = usesOf(Original); !All.onlyReads() && !mayBeSynchronised(All, Region))
    localise(Original, Region.getDataLayout().getTypeStoreSize(Scalar), false);
  AllocaInst *Copy = createLocal(Region, Scalar, Align(8));
  Original.replaceAllUsesWith(Copy);
  IRBuilder<> Builder(startOfCode(Region));
  Builder.CreateStore(Builder.CreateAlignedLoad(Scalar, &Original, Align(1)), Copy);
}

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
