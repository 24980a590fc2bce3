#include "compiler/plan/Additions.h"

#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ferry {
namespace {

/// Whether two values of one basic block are the same, if nothing is stored between them.
bool isSame(const Value *A, const Value *B) {
  const auto *First = dyn_cast<Instruction>(A), *Second = dyn_cast<Instruction>(B);
  if (A == B || !First || !Second)
    return A == B;
  if (isa<PHINode, CallBase, AllocaInst>(First) || First->mayHaveSideEffects() ||
      !First->isSameOperationAs(Second) || First->getParent() != Second->getParent())
    return false;
  if (Second->comesBefore(First))
    std::swap(First, Second);
  return none_of(make_range(First->getIterator(), Second->getIterator()),
                 [](const Instruction &I) { return I.mayWriteToMemory(); }) &&
         all_of(zip(First->operands(), Second->operands()),
                [](auto Pair) { return isSame(std::get<0>(Pair), std::get<1>(Pair)); });
}

/// The operands that go into I's result as they are.
ArrayRef<Use> termsOf(const Instruction &I) {
  const ArrayRef<Use> All(I.op_begin(), I.op_end());
  if (is_contained({Instruction::Add, Instruction::FAdd}, I.getOpcode()))
    return All;
  if (isa<FPExtInst, FPTruncInst, SExtInst, ZExtInst, TruncInst>(I) ||
      is_contained({Instruction::Sub, Instruction::FSub}, I.getOpcode()))
    return All.take_front();
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  return Call && Call->getIntrinsicID() == Intrinsic::fmuladd ? All.slice(2, 1) : ArrayRef<Use>();
}

LoadInst *oldValueIn(Value *Sum, const StoreInst &Store) {
  const Type *Stored = Store.getValueOperand()->getType();
  auto *I = dyn_cast<Instruction>(Sum);
  if (!I || !I->hasOneUse() || I->getParent() != Store.getParent() ||
      I->getType()->getScalarSizeInBits() < Stored->getScalarSizeInBits())
    return nullptr;
  if (auto *Load = dyn_cast<LoadInst>(I))
    return Load->isSimple() && Load->getType() == Stored &&
                   isSame(Load->getPointerOperand(), Store.getPointerOperand())
               ? Load
               : nullptr;
  for (Value *Term : termsOf(*I))
    if (LoadInst *Found = oldValueIn(Term, Store))
      return Found;
  return nullptr;
}

} // namespace

std::optional<Addition> additionEndingIn(StoreInst &Store) {
  const Type *Stored = Store.getValueOperand()->getType();
  const unsigned Bits = Stored->isVectorTy() ? 0 : Stored->getScalarSizeInBits();
  if (!Store.isSimple() || (Bits != 32 && Bits != 64) || Store.getAlign() < Bits / 8)
    return std::nullopt;
  LoadInst *Load = oldValueIn(Store.getValueOperand(), Store);
  if (!Load || any_of(make_range(Load->getIterator(), Store.getIterator()),
                      [](const Instruction &I) { return I.mayWriteToMemory(); }))
    return std::nullopt;
  return Addition{Load, &Store};
}

} // namespace ferry
