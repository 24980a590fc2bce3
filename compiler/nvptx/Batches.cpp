#include "compiler/nvptx/Batches.h"

#include "abi/KernelAbi.h"
#include "compiler/lower/Loops.h"
#include "compiler/plan/Assumptions.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace ferry {
namespace {

/// A longer iteration keeps the GPU busy by itself, and its copies would take many registers.
constexpr unsigned MostInstructions = 48, MostLoads = 8;

bool onlyComputes(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return !I.isTerminator() && !I.mayHaveSideEffects() && !I.mayReadFromMemory() &&
         (!Call || (isa<IntrinsicInst>(Call) && !Call->isConvergent()));
}

/// Whether I is a plain access through a parameter, or through a pointer that such an access gives.
bool usesCommonMemory(const Instruction &I) {
  const Value *Object = I.isAtomic() || I.isVolatile() ? nullptr : objectAccessedBy(I);
  for (int Depth = 0; isa_and_nonnull<LoadInst>(Object) && Depth < 4; ++Depth)
    Object = objectAccessedBy(*cast<LoadInst>(Object));
  return isa_and_nonnull<Argument>(Object);
}

/// Empty unless the loop suits batches.
SmallVector<Instruction *> accessesOf(const Loop &L) {
  if (L.getNumBlocks() != 1 || L.getHeader()->sizeWithoutDebug() > MostInstructions)
    return {};
  SmallVector<Instruction *> Accesses;
  for (Instruction &I : drop_end(*L.getHeader()))
    if (usesCommonMemory(I))
      Accesses.push_back(&I);
    else if (!onlyComputes(I))
      return {};
  const auto IsLoad = [](const Instruction *Each) { return isa<LoadInst>(Each); };
  const size_t Elements = count_if(Accesses, [&](const Instruction *Each) {
    return IsLoad(Each) && !Each->getType()->isPointerTy() && !L.hasLoopInvariantOperands(Each);
  });
  if (Elements == 0 || Elements > MostLoads || IsLoad(Accesses.back()) ||
      !std::ranges::is_partitioned(Accesses, IsLoad))
    return {};
  return Accesses;
}

/// Lowering has ended L by taking a step off what is left. The unroller wants the number of rounds.
bool countRounds(const Loop &L) {
  using namespace PatternMatch;
  BasicBlock *Body = L.getHeader(), *Before = L.getLoopPredecessor();
  auto *Latch = dyn_cast<BranchInst>(Body->getTerminator());
  auto *Test = Before && Latch && Latch->isConditional() ? dyn_cast<ICmpInst>(Latch->getCondition())
                                                         : nullptr;
  if (!Test)
    return false;
  const bool GoesOnIfTrue = Latch->getSuccessor(0) == Body;
  auto *Left = dyn_cast<PHINode>(Test->getOperand(0));
  Value *Step = Test->getOperand(1);
  if (Test->getPredicate() != (GoesOnIfTrue ? CmpInst::ICMP_UGT : CmpInst::ICMP_ULE) || !Left ||
      !L.contains(Left) || !L.isLoopInvariant(Step) ||
      !match(Left->getIncomingValueForBlock(Body),
             m_Intrinsic<Intrinsic::usub_sat>(m_Specific(Left), m_Specific(Step))))
    return false;
  IRBuilder<> Builder(Before->getTerminator());
  Value *One = ConstantInt::get(Step->getType(), 1);
  Value *Later = Builder.CreateUDiv(
      Builder.CreateBinaryIntrinsic(Intrinsic::usub_sat, Left->getIncomingValueForBlock(Before),
                                    One),
      Builder.CreateBinaryIntrinsic(Intrinsic::umax, Builder.CreateFreeze(Step), One));
  PHINode *Rounds = PHINode::Create(Step->getType(), 2, "rounds", Body->begin());
  Builder.SetInsertPoint(Latch);
  Rounds->addIncoming(Later, Before);
  Rounds->addIncoming(Builder.CreateSub(Rounds, One), Body);
  Latch->setCondition(GoesOnIfTrue ? Builder.CreateIsNotNull(Rounds)
                                   : Builder.CreateIsNull(Rounds));
  return true;
}

bool isBatchedLoad(const Instruction &I) {
  return isa<LoadInst>(I) && I.hasMetadata(BatchedAccess);
}

} // namespace

bool markBatches(LoopInfo &Loops) {
  bool Found = false;
  for (Loop *L : Loops) {
    const auto Accesses =
        findOptionMDForLoop(L, BatchHint) ? accessesOf(*L) : SmallVector<Instruction *>();
    if (Accesses.empty() || !countRounds(*L))
      continue;
    LLVMContext &Context = L->getHeader()->getContext();
    for (Instruction *Each : Accesses)
      Each->setMetadata(BatchedAccess, MDNode::get(Context, {}));
    L->setLoopID(makePostTransformationMetadata(Context, L->getLoopID(),
                                                {"llvm.loop.unroll.", BatchHint}, {}));
    addStringMetadataToLoop(L, "llvm.loop.unroll.count", abi::BatchLength);
    Found = true;
  }
  return Found;
}

bool holdsBatch(const BasicBlock &Block) {
  const auto FirstStore = find_if(Block, IsaPred<StoreInst>);
  return std::any_of(FirstStore, Block.end(), isBatchedLoad) &&
         all_of(drop_end(Block), [](const Instruction &I) {
           return onlyComputes(I) || I.hasMetadata(BatchedAccess);
         });
}

void loadFirst(BasicBlock &Block) {
  SmallPtrSet<const Value *, 32> Needed;
  Instruction *Rest = Block.getTerminator();
  for (Instruction *I : to_vector(make_pointer_range(reverse(drop_end(Block)))))
    if (isa<LoadInst, PHINode>(I) || Needed.contains(I))
      Needed.insert(I->value_op_begin(), I->value_op_end());
    else
      I->moveBefore(Block, std::exchange(Rest, I)->getIterator());
}

} // namespace ferry
