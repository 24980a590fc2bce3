#include "compiler/nvptx/SimdLoops.h"

#include "abi/KernelAbi.h"
#include "compiler/nvptx/Warps.h"

#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

namespace ferry {
namespace {

constexpr unsigned Lanes = abi::WarpThreads;

/// What the other lanes start from. Null if they can all start from the total so far.
Constant *identityOf(RecurKind Kind, Type *Of) {
  if (RecurrenceDescriptor::isMinMaxRecurrenceKind(Kind))
    return nullptr;
  return ConstantExpr::getBinOpIdentity(RecurrenceDescriptor::getOpcode(Kind), Of);
}

Value *fromLane(IRBuilderBase &Builder, StringRef Way, Value *Own, unsigned Distance) {
  auto *Words =
      FixedVectorType::get(Builder.getInt32Ty(), Own->getType()->getScalarSizeInBits() / 32);
  Value *All = Builder.CreateBitCast(Own, Words);
  for (unsigned Index = 0; Index < Words->getNumElements(); ++Index)
    All = Builder.CreateInsertElement(
        All,
        callTarget(Builder, "llvm.nvvm.shfl.sync." + Way + ".i32", Builder.getInt32Ty(),
                   {Builder.getInt32(~0U), Builder.CreateExtractElement(All, Index),
                    Builder.getInt32(Distance), Builder.getInt32(Lanes - 1)}),
        Index);
  return Builder.CreateBitCast(All, Own->getType());
}

/// Every lane gets the very same result.
Value *combineLanes(IRBuilderBase &Builder, Value *Own, RecurKind Kind) {
  for (unsigned Distance = Lanes / 2; Distance; Distance /= 2) {
    Value *Other = fromLane(Builder, "down", Own, Distance);
    Own = RecurrenceDescriptor::isMinMaxRecurrenceKind(Kind)
              ? createMinMaxOp(Builder, Kind, Own, Other)
              : Builder.CreateBinOp(
                    static_cast<Instruction::BinaryOps>(RecurrenceDescriptor::getOpcode(Kind)), Own,
                    Other);
  }
  return fromLane(Builder, "idx", Own, 0);
}

} // namespace

std::optional<SimdLoop> SimdLoop::read(Loop &L, DominatorTree &Tree, ScalarEvolution &Evolution) {
  SimdLoop Read(L, Evolution);
  const SCEV *Last = Evolution.getBackedgeTakenCount(&L);
  const unsigned Longest = Evolution.getSmallConstantMaxTripCount(&L);
  if (!L.isAnnotatedParallel() || !L.isLoopSimplifyForm() ||
      L.getExitingBlock() != L.getLoopLatch() ||
      !isa<BranchInst>(L.getLoopLatch()->getTerminator()) || isa<SCEVCouldNotCompute>(Last) ||
      Last->getType()->getScalarSizeInBits() < 32 || (Longest && Longest < abi::LeastLanesLength) ||
      !Read.walksAlongMemory())
    return std::nullopt;
  for (PHINode &Phi : L.getHeader()->phis())
    if (!Read.readPhi(Phi, Tree))
      return std::nullopt;
  // The lanes that meet at a store must be known.
  for (BasicBlock *Block : L.blocks())
    for (const Instruction &I : *Block)
      if (I.mayWriteToMemory() && !isAssumeLikeIntrinsic(&I) &&
          (!isa<StoreInst>(I) || !Tree.dominates(Block, L.getLoopLatch())))
        return std::nullopt;
  if (!all_of(L.getExitBlock()->phis(), [&](const PHINode &Each) { return Read.totalOf(Each); }))
    return std::nullopt;
  return Read;
}

bool SimdLoop::readPhi(PHINode &Phi, DominatorTree &Tree) {
  const auto *Course = Evolution->isSCEVable(Phi.getType())
                           ? dyn_cast<SCEVAddRecExpr>(Evolution->getSCEV(&Phi))
                           : nullptr;
  if (Course && Course->getLoop() == L && Course->isAffine()) {
    Inductions.push_back({&Phi, Course->getStepRecurrence(*Evolution)});
    return true;
  }
  RecurrenceDescriptor Found;
  if (!is_contained({32U, 64U}, Phi.getType()->getScalarSizeInBits()) ||
      Phi.getType()->isVectorTy() ||
      !RecurrenceDescriptor::isReductionPHI(&Phi, L, Found, nullptr, nullptr, &Tree) ||
      Found.getRecurrenceType() != Phi.getType() ||
      Found.getLoopExitInstr() != Phi.getIncomingValueForBlock(L->getLoopLatch()))
    return false;
  using enum RecurKind;
  Totals.push_back({&Phi, Found.getRecurrenceKind()});
  return is_contained({Add, Mul, Or, And, Xor, SMin, SMax, UMin, UMax, FAdd, FMul, FMulAdd},
                      Totals.back().Kind);
}

bool SimdLoop::walksAlongMemory() const {
  return any_of(L->blocks(), [&](BasicBlock *Block) {
    return any_of(*Block, [&](Instruction &I) {
      Value *Address = getLoadStorePointerOperand(&I);
      // A narrow index is widened on the way, so the address itself may be no recurrence.
      return Address &&
             SCEVExprContains(Evolution->getSCEV(Address),
                              [&](const SCEV *Part) {
                                const auto *Course = dyn_cast<SCEVAddRecExpr>(Part);
                                const auto *Step =
                                    Course && Course->getLoop() == L
                                        ? dyn_cast<SCEVConstant>(Course->getOperand(1))
                                        : nullptr;
                                return Step && Step->getAPInt().abs().ule(16);
                              }) &&
             // What all iterations of the kernel's loop read alike is no reason.
             SCEVExprContains(Evolution->getSCEV(Address), [](const SCEV *Part) {
               const auto *Leaf = dyn_cast<SCEVUnknown>(Part);
               return Leaf && isa<Instruction>(Leaf->getValue());
             });
    });
  });
}

const SimdLoop::Total *SimdLoop::totalOf(const PHINode &AtExit) const {
  const Total *Found = find_if(Totals, [&](const Total &Each) {
    return Each.Phi->getIncomingValueForBlock(L->getLoopLatch()) == AtExit.getIncomingValue(0);
  });
  return Found == Totals.end() ? nullptr : Found;
}

const Argument *SimdLoop::lengthParameter() const {
  SmallPtrSet<const Value *, 2> Leaves;
  SCEVExprContains(Evolution->getBackedgeTakenCount(L), [&](const SCEV *Part) {
    if (const auto *Leaf = dyn_cast<SCEVUnknown>(Part))
      Leaves.insert(Leaf->getValue());
    return false;
  });
  return Leaves.size() == 1 ? dyn_cast<Argument>(*Leaves.begin()) : nullptr;
}

void SimdLoop::prepare() {
#if LLVM_VERSION_MAJOR < 22
  SCEVExpander Expander(*Evolution, L->getHeader()->getDataLayout(), "lanes");
#else
  SCEVExpander Expander(*Evolution, "lanes");
#endif
  Instruction *Before = L->getLoopPreheader()->getTerminator();
  Last = Expander.expandCodeFor(Evolution->getBackedgeTakenCount(L), nullptr, Before);
  for (Induction &Each : Inductions)
    Each.StepValue = Expander.expandCodeFor(Each.Step, nullptr, Before);
}

/// `simd` keeps the order of the statements among the iterations that run together.
void SimdLoop::orderAccesses(Value *Rounds, Value *Lane) {
  IRBuilder<> Builder(L->getHeader(), L->getHeader()->getFirstInsertionPt());
  // The lanes up to this one have one round more than the others.
  Value *Highest = Builder.CreateAnd(Last, Lanes - 1);
  Value *Few = Builder.CreateSub(
      Builder.CreateShl(Builder.getInt32(2), Builder.CreateTrunc(Highest, Builder.getInt32Ty())),
      Builder.getInt32(1));
  Value *Mask = Builder.CreateSelect(
      Builder.CreateAnd(Builder.CreateIsNull(Rounds), Builder.CreateICmpULE(Lane, Highest)), Few,
      Builder.getInt32(~0U));
  for (BasicBlock *Block : L->blocks())
    for (Instruction &I : make_early_inc_range(*Block))
      if (isa<StoreInst>(I))
        for (Instruction *Before : {&I, I.getNextNode()}) {
          Builder.SetInsertPoint(Before);
          syncLanes(Builder, Mask);
        }
}

void SimdLoop::share() {
  BasicBlock *Before = L->getLoopPreheader(), *Header = L->getHeader();
  BasicBlock *Latch = L->getLoopLatch(), *Exit = L->getExitBlock();
  IRBuilder<> Builder(Before->getTerminator());
  syncLanes(Builder);
  Value *Lane = Builder.CreateZExt(
      callTarget(Builder, "llvm.nvvm.read.ptx.sreg.laneid", Builder.getInt32Ty()), Last->getType());
  Value *Stride = ConstantInt::get(Last->getType(), Lanes);
  for (const auto &[Phi, Kind] : Totals)
    if (Constant *Identity = identityOf(Kind, Phi->getType()))
      Phi->setIncomingValueForBlock(
          Before, Builder.CreateSelect(Builder.CreateIsNull(Lane),
                                       Phi->getIncomingValueForBlock(Before), Identity));
  Value *Later = Builder.CreateUDiv(Builder.CreateSub(Last, Lane), Stride);
  Builder.CreateCondBr(Builder.CreateICmpULE(Lane, Last), Header, Exit);
  Before->back().eraseFromParent();

  PHINode *Rounds = PHINode::Create(Last->getType(), 2, "rounds", Header->begin());
  auto *Test = cast<BranchInst>(Latch->getTerminator());
  Builder.SetInsertPoint(Test);
  Rounds->addIncoming(Later, Before);
  Rounds->addIncoming(Builder.CreateSub(Rounds, ConstantInt::get(Last->getType(), 1)), Latch);
  Test->setCondition(Test->getSuccessor(0) == Header ? Builder.CreateIsNotNull(Rounds)
                                                     : Builder.CreateIsNull(Rounds));
  for (const Induction &Each : Inductions) {
    const auto Advance = [&](BasicBlock *In, Value *From, Value *Steps) {
      Builder.SetInsertPoint(In->getTerminator());
      Value *Way = Builder.CreateMul(Builder.CreateZExtOrTrunc(Steps, Each.StepValue->getType()),
                                     Each.StepValue);
      Each.Phi->setIncomingValueForBlock(In, From->getType()->isPointerTy()
                                                 ? Builder.CreatePtrAdd(From, Way)
                                                 : Builder.CreateAdd(From, Way));
    };
    Advance(Before, Each.Phi->getIncomingValueForBlock(Before), Lane);
    Advance(Latch, Each.Phi, Stride);
  }
  orderAccesses(Rounds, Lane);
  // A lane's part of a total may overflow where the whole would not.
  for (BasicBlock *Block : L->blocks())
    for (Instruction &I : *Block)
      if (any_of(Totals, [&](const Total &Each) { return Each.Phi->getType() == I.getType(); }))
        I.dropPoisonGeneratingFlags();

  Builder.SetInsertPoint(Exit, Exit->getFirstInsertionPt());
  syncLanes(Builder);
  for (PHINode &Own : Exit->phis()) {
    const auto [Phi, Kind] = *totalOf(Own);
    const auto Uses = to_vector(make_pointer_range(Own.uses()));
    Own.addIncoming(Phi->getIncomingValueForBlock(Before), Before);
    Value *All = combineLanes(Builder, &Own, Kind);
    for (Use *Each : Uses)
      Each->set(All);
  }
  L->setLoopID(nullptr);
}

} // namespace ferry
