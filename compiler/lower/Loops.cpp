#include "compiler/lower/Loops.h"

#include "compiler/ir/Operations.h"
#include "compiler/ir/Variables.h"
#include "compiler/lower/Twins.h"
#include "compiler/reader/RuntimeCalls.h"

using namespace llvm;

namespace ferry {
namespace {

/// In a twin, the first operand and the result of Wide have 32 bits. So has the second, unless it
/// is a divisor.
void addNarrowForm(Instruction &Wide) {
  IRBuilder<> Builder(Wide.getNextNode());
  Value *Left = Builder.CreateTrunc(Wide.getOperand(0), Builder.getInt32Ty());
  Value *Right = Wide.getOperand(1);
  if (Wide.isIntDivRem())
    Right = Builder.CreateBinaryIntrinsic(Intrinsic::umin, Right, Builder.getInt64(UINT32_MAX));
  Right = Builder.CreateTrunc(Right, Builder.getInt32Ty());
  Value *Narrow = isa<IntrinsicInst>(Wide)
                      ? Builder.CreateBinaryIntrinsic(Intrinsic::usub_sat, Left, Right)
                  : Wide.getOpcode() == Instruction::Sub  ? Builder.CreateSub(Left, Right)
                  : Wide.getOpcode() == Instruction::URem ? Builder.CreateURem(Left, Right)
                                                          : Builder.CreateUDiv(Left, Right);
  Value *Either =
      Builder.CreateSelect(isInTwin(Builder), Builder.CreateZExt(Narrow, Wide.getType()), &Wide);
  Wide.replaceUsesWithIf(Either, [&](const Use &Each) { return Each.getUser() != Either; });
}

/// Makes L run until Count is used up, in place of its own Test. A round takes 1, or else Step.
/// Returns what is left after it.
Value *count(Loop &L, BranchInst &Test, Value *Count, Value *Step = nullptr) {
  BasicBlock *Header = L.getHeader();
  IRBuilder<> Builder(Header, Header->begin());
  PHINode *Left = Builder.CreatePHI(Count->getType(), 2, "pieces");
  Builder.SetInsertPoint(Header, Header->getFirstInsertionPt());
  Value *Next = Step ? Builder.CreateBinaryIntrinsic(Intrinsic::usub_sat, Left, Step)
                     : Builder.CreateSub(Left, ConstantInt::get(Count->getType(), 1));
  for (BasicBlock *From : predecessors(Header))
    Left->addIncoming(L.contains(From) ? Next : Count, From);
  Test.setCondition(Builder.CreateIsNotNull(Left));
  return Next;
}

/// Makes the outer loop of a flattened pair a single pass. Left as a loop, it would draw the
/// region's later computations ahead of the inner loop, where they hold registers.
void straighten(Loop &L, BranchInst &Test) {
  BasicBlock *Exit = Test.getSuccessor(1), *Latch = L.getLoopLatch();
  for (PHINode &Phi : Exit->phis())
    Phi.addIncoming(Phi.getIncomingValueForBlock(Test.getParent()), Latch);
  L.getHeader()->removePredecessor(Latch, true);
  Latch->getTerminator()->replaceSuccessorWith(L.getHeader(), Exit);
}

/// After the last piece the bounds move on once more, and the sums may not fit. Clang cuts the
/// upper one only afterwards, and under -ftrapv would trap.
void defuseOverflows(const StaticLoop &Loop) {
  const Intrinsic::ID Add = Loop.isSigned() ? Intrinsic::sadd_sat : Intrinsic::uadd_sat;
  for (WithOverflowInst *Checked : Loop.checkedSteps()) {
    IRBuilder<> Builder(Checked);
    Value *Sum = Builder.CreateBinaryIntrinsic(Add, Checked->getLHS(), Checked->getRHS());
    Checked->replaceAllUsesWith(
        Builder.CreateInsertValue(Constant::getNullValue(Checked->getType()), Sum, 0));
    Checked->eraseFromParent();
  }
  for (User *U : Loop.upper()->users()) {
    auto *Store = dyn_cast<StoreInst>(U);
    auto *Sum = Store ? dyn_cast<BinaryOperator>(Store->getValueOperand()) : nullptr;
    if (Sum && isLoadOf(Sum->getOperand(1), Loop.stride()))
      Store->setOperand(
          0, IRBuilder<>(Sum).CreateBinaryIntrinsic(Add, Sum->getOperand(0), Sum->getOperand(1)));
  }
}

void addHint(Loop &L, StringRef Name, StringRef Inner = "") {
  LLVMContext &Context = L.getHeader()->getContext();
  SmallVector<Metadata *, 2> Parts{MDString::get(Context, Name)};
  if (!Inner.empty())
    Parts.push_back(MDNode::get(Context, MDString::get(Context, Inner)));
  MDNode *Hint = MDNode::get(Context, Parts);
  L.setLoopID(makePostTransformationMetadata(Context, L.getLoopID(), {}, Hint));
}

void endByCount(const LoopPlan &Plan, Value *Count, Value *Step) {
  const LoopNest Nest(Plan.Loop);
  assert(Nest.hasExitTests());
  for (Loop *L : Nest.overPieces()) {
    if (Plan.Among == abi::Sharing::FlatOuter) {
      straighten(*L, *Nest.exitTest(*L));
      continue;
    }
    if (Plan.HasPiecesOfOne)
      for (Loop *Inner : Nest.withinPiece(*L))
        count(*Inner, *Nest.exitTest(*Inner), ConstantInt::get(Count->getType(), 1));
    Value *Left = count(*L, *Nest.exitTest(*L), Count, Step);
    if (Plan.HasNarrowForm && Plan.Among == abi::Sharing::FlatInner && Step &&
        !Nest.indexOperations().empty())
      addNarrowForm(*cast<Instruction>(Left));
    if (!Plan.MayUnroll)
      addHint(*L, "llvm.loop.unroll.disable");
    else if (Plan.Among == abi::Sharing::Threads) // Or ptxas would unroll its copies once more.
      addHint(*L, "llvm.loop.unroll.followup_all", "llvm.loop.unroll.disable");
    if (Plan.MayBatch)
      addHint(*L, BatchHint);
    if (!Plan.MayHoist)
      addHint(*L, "llvm.licm.disable");
  }
}

} // namespace

void lowerLoop(const LoopPlan &Plan, const Runtime &Library) {
  const StaticLoop &Loop = Plan.Loop;
  if (Plan.Among == abi::Sharing::FlatOuter)
    for (const Region &Inner : Loop.innerRegions()) {
      IRBuilder<> Builder(&Inner.call());
      Library.call(
          Builder, "__ferry_find_last_team",
          {Loop.isLast(), StaticLoop::endOfPiece(Inner), Inner.condition(), Inner.threads()});
    }
  IRBuilder<> Builder(&Loop.call());
  Type *Counter = Loop.chunk()->getType();
  Value *Count = Library.call(
      Builder, "__ferry_static_loop_" + std::to_string(Counter->getIntegerBitWidth()),
      {Builder.getInt32(static_cast<uint32_t>(Plan.Among)), Builder.getInt1(Loop.isChunked()),
       Builder.getInt1(!Plan.MayUnroll), Loop.isLast(), Loop.lower(), Loop.upper(), Loop.stride(),
       Plan.HasPiecesOfOne ? ConstantInt::get(Counter, 1) : Loop.chunk()});
  // Only unrolling needs the number of pieces, which takes a division.
  if (Plan.IsCounted)
    endByCount(Plan, Count, Plan.MayUnroll ? nullptr : Builder.CreateLoad(Counter, Loop.stride()));
  if (Plan.HasNarrowForm)
    for (Instruction *Each : LoopNest(Loop).indexOperations())
      addNarrowForm(*Each);
  defuseOverflows(Loop);
  Loop.call().eraseFromParent();
}

void prepareDispatch(Function &F, const Runtime &Library) {
  for (const Region &Inner : Region::in(F))
    if (mayDispatch(Inner) && callsIn(Inner.body(), "__ferry_prepare_dispatch").empty()) {
      IRBuilder<> Builder(startOfCode(Inner.body()));
      Library.call(Builder, "__ferry_prepare_dispatch");
    }
}

void lowerDispatchedLoops(Function &F) {
  // Worksharing loops do not nest within a function, so one state serves them all.
  const CallList Steps = callsIn(F, {Role::DispatchedLoop, Role::DispatchStep});
  Value *State = Steps.empty() ? nullptr : createLocalBytes(F, abi::LoopStateBytes);
  for (CallInst *Call : Steps)
    Call->setArgOperand(0, State);
}

void dropVectorHints(Function &F) {
  DenseMap<MDNode *, MDNode *> Replaced;
  for (BasicBlock &Block : F) {
    Instruction *Branch = Block.getTerminator();
    MDNode *Hints = Branch->getMetadata(LLVMContext::MD_loop);
    if (!Hints || !findOptionMDForLoopID(Hints, "llvm.loop.vectorize.enable"))
      continue;
    MDNode *&Without = Replaced[Hints];
    if (!Without)
      Without = makePostTransformationMetadata(F.getContext(), Hints, {"llvm.loop.vectorize."}, {});
    Branch->setMetadata(LLVMContext::MD_loop, Without);
  }
}

} // namespace ferry
