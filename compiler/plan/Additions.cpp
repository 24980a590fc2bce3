#include "compiler/plan/Additions.h"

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

} // namespace

std::optional<Addition> additionEndingIn(StoreInst &Store) {
  auto *Sum = dyn_cast<BinaryOperator>(Store.getValueOperand());
  if (!Sum || !Sum->hasOneUse() || !Store.isSimple() ||
      !is_contained({32U, 64U}, Sum->getType()->getScalarSizeInBits()) ||
      Sum->getType()->isVectorTy() ||
      !is_contained({Instruction::Add, Instruction::Sub, Instruction::FAdd}, Sum->getOpcode()))
    return std::nullopt;
  auto *Load = dyn_cast<LoadInst>(Sum->getOperand(0));
  if (!Load || !Load->hasOneUse() || Load->getParent() != Store.getParent() ||
      !isSame(Load->getPointerOperand(), Store.getPointerOperand()) ||
      any_of(make_range(Load->getIterator(), Store.getIterator()),
             [](const Instruction &I) { return I.mayWriteToMemory(); }))
    return std::nullopt;
  return Addition{Load, Sum, &Store};
}

} // namespace ferry
