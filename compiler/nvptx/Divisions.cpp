#include "compiler/nvptx/Divisions.h"

#include "compiler/ir/Operations.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace ferry {
namespace {

/// floor((2^32 - 1) / Divisor), computed at the end of Before. Safe for any divisor.
Value *reciprocal(Value *Divisor, BasicBlock &Before) {
  IRBuilder<> Builder(Before.getTerminator());
  Value *Low = Builder.CreateTrunc(Builder.CreateFreeze(Divisor), Builder.getInt32Ty());
  return Builder.CreateUDiv(
      Builder.getInt32(UINT32_MAX),
      Builder.CreateBinaryIntrinsic(Intrinsic::umax, Low, Builder.getInt32(1)));
}

/// With that reciprocal the estimated quotient is right, or one too small.
Value *divideNarrow(IRBuilderBase &Builder, Instruction &Division, Value *Reciprocal) {
  Type *Narrow = Builder.getInt32Ty(), *Wide = Builder.getInt64Ty();
  Value *Dividend = Builder.CreateTrunc(Division.getOperand(0), Narrow);
  Value *Divisor = Builder.CreateTrunc(Division.getOperand(1), Narrow);
  Value *Product =
      Builder.CreateMul(Builder.CreateZExt(Dividend, Wide), Builder.CreateZExt(Reciprocal, Wide));
  Value *Estimate = Builder.CreateTrunc(Builder.CreateLShr(Product, 32), Narrow);
  Value *Rest = Builder.CreateSub(Dividend, Builder.CreateMul(Estimate, Divisor));
  Value *IsShort = Builder.CreateICmpUGE(Rest, Divisor);
  bool WantsRest = is_contained({Instruction::URem, Instruction::SRem}, Division.getOpcode());
  return Builder.CreateZExt(
      WantsRest ? Builder.CreateSelect(IsShort, Builder.CreateSub(Rest, Divisor), Rest)
                : Builder.CreateAdd(Estimate, Builder.CreateZExt(IsShort, Narrow)),
      Division.getType());
}

/// In a twin, that is what `collapse` makes.
bool isShortDivision(const Instruction &I) {
  return is_contained({Instruction::UDiv, Instruction::URem}, I.getOpcode()) &&
         I.getType()->isIntegerTy(32) && !isa<Constant>(I.getOperand(1));
}

void addNarrowPath(Instruction &Division, Value *Reciprocal) {
  IRBuilder<> Builder(&Division);
  Value *Quick = divideNarrow(Builder, Division, Reciprocal);
  if (isShortDivision(Division)) {
    Division.replaceAllUsesWith(Quick);
    Division.eraseFromParent();
    return;
  }
  Value *Bits =
      Builder.CreateFreeze(Builder.CreateOr(Division.getOperand(0), Division.getOperand(1)));
  Value *IsWide = Builder.CreateICmpUGT(Bits, Builder.getInt64(UINT32_MAX));
  BasicBlock *Head = Division.getParent();
  Instruction *Slow = SplitBlockAndInsertIfThen(
      IsWide, &Division, false, MDBuilder(Division.getContext()).createUnlikelyBranchWeights());

  Builder.SetInsertPoint(&Division);
  PHINode *Result = Builder.CreatePHI(Division.getType(), 2);
  Division.replaceAllUsesWith(Result);
  Division.moveBefore(*Slow->getParent(), Slow->getIterator());
  Result->addIncoming(Quick, Head);
  Result->addIncoming(&Division, Slow->getParent());
}

} // namespace

void speedUpDivisions(Function &F) {
  DominatorTree Tree(F);
  LoopInfo Loops(Tree);
  SmallVector<std::pair<Instruction *, Value *>> Found;
  for (Instruction &I : instructions(F)) {
    Loop *L = Loops.getLoopFor(I.getParent());
    if (L && (isLongDivision(I) || (isShortDivision(I) && L->isOutermost())) &&
        L->isLoopInvariant(I.getOperand(1)))
      Found.emplace_back(
          &I, reciprocal(I.getOperand(1), *Tree.getNode(L->getHeader())->getIDom()->getBlock()));
  }
  for (auto [Division, Reciprocal] : Found)
    addNarrowPath(*Division, Reciprocal);
}

} // namespace ferry
