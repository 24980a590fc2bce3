#include "compiler/nvptx/StackAtomics.h"

#include "compiler/reader/Kernels.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace llvm;

namespace ferry {
namespace {

SmallVector<const Value *> objectsOf(const Value *Address) {
  SmallVector<const Value *> Objects;
  getUnderlyingObjects(Address, Objects, nullptr, /*MaxLookup=*/0);
  return Objects;
}

/// Not so for a global, what a kernel is given, and what those point to in turn.
bool mayBeOnStack(const Value *Address, SmallPtrSetImpl<const Value *> &Seen) {
  return any_of(objectsOf(Address), [&](const Value *Object) {
    if (isa<Constant>(Object) || !Seen.insert(Object).second)
      return false;
    if (const auto *Parameter = dyn_cast<Argument>(Object))
      return !isKernel(*Parameter->getParent());
    const auto *Load = dyn_cast<LoadInst>(Object);
    return !Load || mayBeOnStack(Load->getPointerOperand(), Seen);
  });
}

void makePlain(Instruction &Update) {
  if (auto *Exchange = dyn_cast<AtomicCmpXchgInst>(&Update))
    lowerAtomicCmpXchgInst(Exchange);
  else
    lowerAtomicRMWInst(cast<AtomicRMWInst>(&Update));
}

void makePlainIfOnStack(Instruction &Update) {
  IRBuilder<> Builder(&Update);
  Value *IsOnStack = Builder.CreateIntrinsic(Builder.getInt1Ty(), Intrinsic::nvvm_isspacep_local,
                                             {Update.getOperand(0)});
  Instruction *OnStack = nullptr, *Elsewhere = nullptr;
  SplitBlockAndInsertIfThenElse(IsOnStack, &Update, &OnStack, &Elsewhere);

  Builder.SetInsertPoint(&Update);
  PHINode *Result = Builder.CreatePHI(Update.getType(), 2);
  Update.replaceAllUsesWith(Result);
  Update.moveBefore(*Elsewhere->getParent(), Elsewhere->getIterator());
  Instruction *Plain = IRBuilder<>(OnStack).Insert(Update.clone());
  Result->addIncoming(&Update, Elsewhere->getParent());
  Result->addIncoming(Plain, OnStack->getParent());
  makePlain(*Plain);
}

} // namespace

void lowerStackAtomics(Function &F) {
  SmallVector<Instruction *> Updates;
  for (Instruction &I : instructions(F)) {
    SmallPtrSet<const Value *, 8> Seen;
    if (isa<AtomicRMWInst, AtomicCmpXchgInst>(I) &&
        I.getOperand(0)->getType()->getPointerAddressSpace() == 0 &&
        mayBeOnStack(I.getOperand(0), Seen))
      Updates.push_back(&I);
  }
  for (Instruction *Update : Updates)
    if (all_of(objectsOf(Update->getOperand(0)), IsaPred<AllocaInst>))
      makePlain(*Update);
    else
      makePlainIfOnStack(*Update);
}

} // namespace ferry
