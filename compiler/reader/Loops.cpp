#include "compiler/reader/Loops.h"

#include "abi/DeviceInterface.h"
#include "compiler/driver/PluginProtocol.h"
#include "compiler/ir/Operations.h"
#include "compiler/reader/RuntimeCalls.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace ferry {
namespace {

/// The captures of a region that shares out a piece.
enum InnerCapture : uint8_t { PieceLower = 2, PieceUpper };

} // namespace

Use &scheduleOf(CallInst &Start) {
  assert(hasRole(Start, {Role::DistributeLoop, Role::StaticLoop, Role::DispatchedLoop}));
  return Start.getArgOperandUse(2);
}

bool countsUnlikeHost(const Function &F) { return F.hasFnAttribute(abi::UnlikeLoopsMark); }

SmallVector<StaticLoop, 1> StaticLoop::distributedIn(Function &F) {
  return map_to_vector<1>(callsIn(F, Role::DistributeLoop),
                          [](CallInst *Call) { return StaticLoop(Call); });
}

SmallVector<StaticLoop, 1> StaticLoop::worksharedIn(Function &F) {
  return map_to_vector<1>(callsIn(F, Role::StaticLoop),
                          [](CallInst *Call) { return StaticLoop(Call); });
}

Value *StaticLoop::lastIteration() const {
  for (Instruction *Before = Start; Before; Before = Before->getPrevNode())
    if (auto *Store = dyn_cast<StoreInst>(Before); Store && Store->getPointerOperand() == upper())
      return Store->getValueOperand();
  return nullptr;
}

bool StaticLoop::isSigned() const { return !calleeName(*Start).ends_with("u"); }

bool StaticLoop::isChunked() const {
  const int64_t Kind =
      cast<ConstantInt>(scheduleOf(*Start))->getSExtValue() & ~abi::ScheduleModifiers;
  return Kind != abi::Static && Kind != abi::Distribute;
}

bool StaticLoop::hasBlockSizeChunk() const {
  const auto *Call = dyn_cast<CallInst>(withoutCasts(chunk()));
  return Call && roleOf(*Call) == Role::BlockSize;
}

SmallVector<WithOverflowInst *> StaticLoop::checkedSteps() const {
  SmallVector<WithOverflowInst *> Steps;
  for (User *Load : stride()->users())
    for (User *Each : Load->users())
      if (auto *Checked = dyn_cast<WithOverflowInst>(Each))
        Steps.push_back(Checked);
  return Steps;
}

SmallVector<Region, 2> StaticLoop::innerRegions() const {
  SmallVector<Region, 2> Regions = Region::in(*Start->getFunction());
  erase_if(Regions, [&](const Region &Each) {
    return Each.call().arg_size() <= PieceUpper ||
           !isLoadOf(Each.call().getArgOperand(PieceLower), lower());
  });
  return Regions;
}

Value *StaticLoop::endOfPiece(const Region &Inner) {
  return Inner.call().getArgOperand(PieceUpper);
}

bool StaticLoop::skipsIterations() const {
  if (!hasBlockSizeChunk() || !innerRegions().empty())
    return false;
  const LoopNest Nest(*this);
  return all_of(Nest.overPieces(), [&](Loop *L) { return Nest.withinPiece(*L).empty(); });
}

LoopNest::LoopNest(const StaticLoop &Of) : Of(Of), Tree(*Of.call().getFunction()), Info(Tree) {}

SmallSetVector<Loop *, 2> LoopNest::overPieces() const {
  SmallSetVector<Loop *, 2> Found;
  for (User *U : Of.stride()->users())
    if (auto *Load = dyn_cast<LoadInst>(U))
      if (Loop *L = Info.getLoopFor(Load->getParent());
          L && !L->contains(&Of.call()) && Tree.dominates(&Of.call(), Load))
        Found.insert(L);
  return Found;
}

bool LoopNest::isCounter(const Value *V) const {
  auto IsLower = [&](const Value *Each) { return isLoadOf(Each, Of.lower()); };
  const auto *Phi = dyn_cast<PHINode>(withoutCasts(V));
  return Phi ? any_of(Phi->incoming_values(), IsLower) : IsLower(V);
}

SmallVector<Loop *> LoopNest::withinPiece(Loop &Outer) const {
  return to_vector(make_filter_range(Outer.getSubLoops(), [&](Loop *L) {
    return any_of(L->getHeader()->phis(), [&](const PHINode &Phi) { return isCounter(&Phi); });
  }));
}

BranchInst *LoopNest::exitTest(Loop &L) const {
  BranchInst *First = nullptr;
  for (auto *Node = L.getLoopLatch() ? Tree.getNode(L.getLoopLatch()) : nullptr;
       Node && L.contains(Node->getBlock()); Node = Node->getIDom()) {
    auto *Branch = dyn_cast<BranchInst>(Node->getBlock()->getTerminator());
    auto *Test =
        Branch && Branch->isConditional() ? dyn_cast<ICmpInst>(Branch->getCondition()) : nullptr;
    if (Test && isCounter(Test->getOperand(0)) && !L.contains(Branch->getSuccessor(1)))
      First = Branch;
  }
  return First;
}

// The program's own counters are sums, so its arithmetic never matches. flang's may not be, but its
// loops are unsigned, and Fortran's divisions are not.
SmallVector<Instruction *> LoopNest::indexOperations() const {
  using namespace PatternMatch;
  SmallSetVector<Instruction *, 8> Found;
  const auto IsFound = [&](Value *V) { return Found.contains(dyn_cast<Instruction>(V)); };
  for (Instruction &I : instructions(*Of.call().getFunction())) {
    if (!isa<BinaryOperator>(I) || !I.getType()->isIntegerTy(64))
      continue;
    Value *Whole = I.getOperand(0), *Quotient = nullptr;
    if (!IsFound(Whole) && (isa<CastInst>(Whole) || !isCounter(Whole)))
      continue;
    if (I.getOpcode() == Instruction::UDiv || I.getOpcode() == Instruction::URem ||
        (I.getOpcode() == Instruction::SDiv && Of.isSigned()) ||
        (match(&I, m_Sub(m_Value(), m_Mul(m_Value(Quotient), m_Value()))) && IsFound(Quotient)))
      Found.insert(&I);
  }
  return to_vector(Found);
}

bool LoopNest::hasExitTests() const {
  auto HasTest = [&](Loop *L) { return exitTest(*L) != nullptr; };
  return all_of(overPieces(),
                [&](Loop *L) { return HasTest(L) && all_of(withinPiece(*L), HasTest); });
}

} // namespace ferry
