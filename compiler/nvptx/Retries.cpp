#include "compiler/nvptx/Retries.h"

#include "compiler/ir/Calls.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace ferry {
namespace {

Value *bitsOf(Value *V) {
  while (isa<BitCastInst>(V))
    V = cast<BitCastInst>(V)->getOperand(0);
  return V;
}

bool isInside(const Value *V, const BasicBlock &Block) {
  return isa<Instruction>(V) && cast<Instruction>(V)->getParent() == &Block;
}

AtomicRMWInst::BinOp operationOf(const BinaryOperator &Step) {
  switch (Step.getOpcode()) {
  case Instruction::Add:
    return AtomicRMWInst::Add;
  case Instruction::Sub:
    return AtomicRMWInst::Sub;
  case Instruction::And:
    return AtomicRMWInst::And;
  case Instruction::Or:
    return AtomicRMWInst::Or;
  case Instruction::Xor:
    return AtomicRMWInst::Xor;
  case Instruction::FAdd:
    return Step.getType()->isDoubleTy() ? AtomicRMWInst::FAdd : AtomicRMWInst::BAD_BINOP;
  default:
    return AtomicRMWInst::BAD_BINOP;
  }
}

/// Whether the block is run again exactly if Swap fails.
bool retries(const BranchInst &Branch, AtomicCmpXchgInst &Swap) {
  const BasicBlock *Block = Swap.getParent();
  if (!Branch.isConditional() || count(successors(Block), Block) != 1)
    return false;
  const bool LeavesIfTrue = Branch.getSuccessor(1) == Block;
  if (match(Branch.getCondition(), m_ExtractValue<1>(m_Specific(&Swap))))
    return LeavesIfTrue;
  auto *Test = dyn_cast<ICmpInst>(Branch.getCondition());
  return Test && Test->getPredicate() == (LeavesIfTrue ? CmpInst::ICMP_EQ : CmpInst::ICMP_NE) &&
         is_contained(Test->operands(), Swap.getCompareOperand()) &&
         any_of(Test->operands(),
                [&](Value *Side) { return match(Side, m_ExtractValue<0>(m_Specific(&Swap))); });
}

void replace(AtomicCmpXchgInst &Swap) {
  BasicBlock &Block = *Swap.getParent();
  auto *Branch = dyn_cast<BranchInst>(Block.getTerminator());
  auto *Old = dyn_cast<PHINode>(bitsOf(Swap.getCompareOperand()));
  auto *Step = dyn_cast<BinaryOperator>(bitsOf(Swap.getNewValOperand()));
  if (!Branch || !retries(*Branch, Swap) || Old != &Block.front() ||
      !hasSingleElement(Block.phis()) || !Step || !isInside(Step, Block) ||
      operationOf(*Step) == AtomicRMWInst::BAD_BINOP ||
      !is_contained({32U, 64U}, Step->getType()->getScalarSizeInBits()) ||
      Step->getType()->isVectorTy() || isInside(Swap.getPointerOperand(), Block) ||
      !match(bitsOf(Old->getIncomingValueForBlock(&Block)), m_ExtractValue<0>(m_Specific(&Swap))))
    return;
  const unsigned Side = Step->isCommutative() && bitsOf(Step->getOperand(1)) == Old;
  Value *Amount = Step->getOperand(1 - Side);
  const auto IsFence = [](const Instruction &I) {
    return isa<CallBase>(I) && calleeName(cast<CallBase>(I)).starts_with("llvm.nvvm.membar");
  };
  if (bitsOf(Step->getOperand(Side)) != Old || isInside(Amount, Block) ||
      any_of(Block, [&](const Instruction &I) {
        return &I != &Swap && !IsFence(I) && (I.mayReadFromMemory() || I.mayHaveSideEffects());
      }))
    return;

  IRBuilder<> Builder(&Swap);
  AtomicRMWInst *Update =
      Builder.CreateAtomicRMW(operationOf(*Step), Swap.getPointerOperand(), Amount, Swap.getAlign(),
                              Swap.getMergedOrdering(), Swap.getSyncScopeID());
  Update->setVolatile(Swap.isVolatile());
  Value *Seen = Builder.CreateBitCast(Update, Old->getType());
  Value *Result = Builder.CreateInsertValue(
      Builder.CreateInsertValue(PoisonValue::get(Swap.getType()), Builder.getTrue(), 1),
      Builder.CreateBitCast(Update, Swap.getCompareOperand()->getType()), 0);
  // What was computed from the guess is now computed from the value that was there.
  for (Instruction &I :
       make_early_inc_range(make_range(Block.getFirstNonPHIIt(), Update->getIterator())))
    if (!IsFence(I))
      I.moveBefore(Block, Swap.getIterator());
  Old->replaceAllUsesWith(Seen);
  Swap.replaceAllUsesWith(Result);
  Swap.eraseFromParent();
  Branch->setCondition(Builder.getInt1(Branch->getSuccessor(1) == &Block));
  ConstantFoldTerminator(&Block);
}

} // namespace

void replaceRetries(Function &F) {
  for (BasicBlock &Block : F)
    if (const auto Swap = find_if(Block, IsaPred<AtomicCmpXchgInst>); Swap != Block.end())
      replace(cast<AtomicCmpXchgInst>(*Swap));
}

} // namespace ferry
