#include "compiler/spirv/link/Atomics.h"

#include "compiler/spirv/link/Support.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace llvm;

namespace ferry {
namespace {

bool isPrivate(const Value *Address) { return isa<AllocaInst>(getUnderlyingObject(Address)); }

/// One place in memory, whose values travel as integers.
class Cell {
public:
  Cell(IRBuilderBase &Builder, Value *Address, Type *Content)
      : Builder(Builder), Content(Content),
        Address(Builder.CreatePointerCast(Address, Builder.getPtrTy())),
        Bits(Builder.getIntNTy(
            Builder.GetInsertBlock()->getDataLayout().getTypeStoreSizeInBits(Content))) {}

  Value *toBits(Value *V) const { return Builder.CreateBitOrPointerCast(V, Bits); }
  Value *fromBits(Value *V) const { return Builder.CreateBitOrPointerCast(V, Content); }

  Value *load() const { return call("__ferry_atomic_load_", {Address}); }
  Value *compareExchange(Value *Expected, Value *New) const {
    return call("__ferry_compare_exchange_", {Address, Expected, New});
  }

private:
  Value *call(StringRef Prefix, ArrayRef<Value *> Arguments) const {
    return callSupport(Builder, Bits, Prefix + Twine(Bits->getBitWidth()), Arguments);
  }

  IRBuilderBase &Builder;
  Type *Content;
  Value *Address;
  IntegerType *Bits;
};

bool isNative(const AtomicRMWInst &Update) {
  Type *Content = Update.getType();
  if (Update.getOperation() == AtomicRMWInst::FAdd)
    return Content->isFloatTy() || Content->isDoubleTy();
  return (Content->isIntegerTy(32) || Content->isIntegerTy(64)) &&
         Update.getOperation() <= AtomicRMWInst::UMin &&
         Update.getOperation() != AtomicRMWInst::Nand;
}

void lowerToLoop(AtomicRMWInst &Update) {
  BasicBlock *Before = Update.getParent(), *Retry = Before->splitBasicBlock(&Update);
  BasicBlock *After = Retry->splitBasicBlock(&Update);
  IRBuilder<> Builder(Before->getTerminator());
  Cell Target(Builder, Update.getPointerOperand(), Update.getType());
  Value *First = Target.load();

  Retry->getTerminator()->eraseFromParent();
  Builder.SetInsertPoint(Retry);
  PHINode *Expected = Builder.CreatePHI(First->getType(), 2);
  Value *Old = Target.fromBits(Expected);
  Value *Seen = Target.compareExchange(
      Expected, Target.toBits(buildAtomicRMWValue(Update.getOperation(), Builder, Old,
                                                  Update.getValOperand())));
  Builder.CreateCondBr(Builder.CreateICmpEQ(Seen, Expected), After, Retry);
  Expected->addIncoming(First, Before);
  Expected->addIncoming(Seen, Retry);
  replace(Update, Old);
}

void lower(AtomicRMWInst &Update) {
  if (isPrivate(Update.getPointerOperand()))
    lowerAtomicRMWInst(&Update);
  else if (isNative(Update))
    Update.setSyncScopeID(Update.getContext().getOrInsertSyncScopeID("device"));
  else
    lowerToLoop(Update);
}

void lower(AtomicCmpXchgInst &Exchange) {
  if (isPrivate(Exchange.getPointerOperand())) {
    lowerAtomicCmpXchgInst(&Exchange);
    return;
  }
  IRBuilder<> Builder(&Exchange);
  Cell Target(Builder, Exchange.getPointerOperand(), Exchange.getCompareOperand()->getType());
  Value *Expected = Target.toBits(Exchange.getCompareOperand());
  Value *Seen = Target.compareExchange(Expected, Target.toBits(Exchange.getNewValOperand()));
  Value *Pair =
      Builder.CreateInsertValue(PoisonValue::get(Exchange.getType()), Target.fromBits(Seen), 0);
  replace(Exchange, Builder.CreateInsertValue(Pair, Builder.CreateICmpEQ(Seen, Expected), 1));
}

void lower(LoadInst &Load) {
  if (isPrivate(Load.getPointerOperand()))
    return Load.setAtomic(AtomicOrdering::NotAtomic);
  IRBuilder<> Builder(&Load);
  Cell Source(Builder, Load.getPointerOperand(), Load.getType());
  replace(Load, Source.fromBits(Source.load()));
}

void lower(StoreInst &Store) {
  IRBuilder<> Builder(&Store);
  Cell Target(Builder, Store.getPointerOperand(), Store.getValueOperand()->getType());
  lower(*Builder.CreateAtomicRMW(AtomicRMWInst::Xchg, Store.getPointerOperand(),
                                 Target.toBits(Store.getValueOperand()), Store.getAlign(),
                                 AtomicOrdering::Monotonic));
  Store.eraseFromParent();
}

} // namespace

void lowerAtomics(Function &F) {
  for (Instruction *I : instructionsOf<Instruction>(F)) {
    if (!I->isAtomic())
      continue;
    if (auto *Update = dyn_cast<AtomicRMWInst>(I))
      lower(*Update);
    else if (auto *Exchange = dyn_cast<AtomicCmpXchgInst>(I))
      lower(*Exchange);
    else if (auto *Load = dyn_cast<LoadInst>(I))
      lower(*Load);
    else if (auto *Store = dyn_cast<StoreInst>(I))
      lower(*Store);
  }
}

} // namespace ferry
