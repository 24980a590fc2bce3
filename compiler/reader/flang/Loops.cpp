#include "compiler/reader/flang/Loops.h"

#include "abi/DeviceInterface.h"
#include "compiler/ir/Operations.h"
#include "compiler/reader/Kernels.h"
#include "compiler/reader/Regions.h"
#include "compiler/reader/flang/Pieces.h"
#include "compiler/reader/flang/Places.h"

#include "llvm/ADT/MapVector.h"

using namespace llvm;

namespace ferry::flang {
namespace {

constexpr char CombinedAttribute[] = "ferry-combined", BlocksAttribute[] = "ferry-in-blocks";

bool startsDispatch(const CallBase &Call) {
  return calleeName(Call).starts_with("__kmpc_dispatch_init_");
}

bool startsLoop(const CallBase &Call) {
  return startsDispatch(Call) || calleeName(Call).contains("for_static_init_");
}

/// One of flang's loops. Its iterations count from 0.
class SourceLoop {
public:
  static std::vector<SourceLoop> in(Function &F) {
    MapVector<Value *, CallList> ByThread; // Each loop asks anew for its thread's number.
    for (CallInst *Call : callsIn(F, startsLoop))
      ByThread[Call->getArgOperand(1)].push_back(Call);
    std::vector<SourceLoop> Loops;
    for (const CallList &Starts : make_second_range(ByThread))
      Loops.push_back(SourceLoop(Starts));
    return Loops;
  }

  CallInst &start() const { return *Starts.front(); }
  bool isCombined() const { return start().hasFnAttr(CombinedAttribute); }
  bool isOfTeamsAlone() const { return !isCombined() && Teams.IsGiven; }
  Value *isLast() const { return Next ? Next->getArgOperand(2) : start().getArgOperand(3); }
  Range all() const { return {Constant::getNullValue(Last->getType()), Last}; }

  /// The code, guarded against a loop without iterations.
  Pieces guarded() const {
    IRBuilder<> Builder(&start());
    Builder.CreateStore(Builder.getInt32(0), isLast());
    Pieces Code(&start(), End);
    Code.guard(Builder.CreateICmpNE(Last, Constant::getAllOnesValue(Last->getType())));
    return Code;
  }

  /// Has flang's code run these iterations, and ask the runtime nothing.
  void runOnly(Range Piece) {
    IRBuilder<> Builder(&start());
    Type *Counter = Last->getType();
    if (Next) { // It counts from 1.
      Builder.CreateStore(Builder.CreateAdd(Piece.First, ConstantInt::get(Counter, 1)),
                          Next->getArgOperand(3));
      Builder.CreateStore(Builder.CreateAdd(Piece.Last, ConstantInt::get(Counter, 1)),
                          Next->getArgOperand(4));
      BasicBlock *Head = Next->getParent();
      PHINode *IsFirst = PHINode::Create(Next->getType(), 2, "", Head->begin());
      for (BasicBlock *From : predecessors(Head))
        IsFirst->addIncoming(Builder.getInt32(From == start().getParent()), From);
      Next->replaceAllUsesWith(IsFirst);
      Next->eraseFromParent();
    } else {
      Builder.CreateStore(Piece.First, start().getArgOperand(4));
      Builder.CreateStore(Piece.Last, start().getArgOperand(5));
      Builder.CreateStore(Constant::getAllOnesValue(Counter),
                          start().getArgOperand(start().arg_size() - 3));
      if (Piece.First == Piece.Last)
        straighten();
      if (isOfTeamsAlone())
        End->eraseFromParent();
    }
    for_each(Starts, std::mem_fn(&Instruction::eraseFromParent));
  }

  Schedule Teams, Threads;
  Value *Last = nullptr;

private:
  explicit SourceLoop(const CallList &Calls) : Starts(Calls) {
    for (CallInst *Call : Starts) {
      const int64_t Kind = cast<ConstantInt>(Call->getArgOperand(2))->getSExtValue();
      Value *Chunk = Call->getArgOperand(Call->arg_size() - 1);
      if (Kind == abi::Distribute || Kind == abi::DistributeChunked)
        Teams = {true, Kind == abi::Distribute ? nullptr : Chunk};
      else if ((Kind & ~abi::ScheduleModifiers) != abi::Static)
        Threads = {true, Chunk};
      else
        Threads.IsGiven = Call->hasFnAttr(BlocksAttribute);
    }
    for (User *Each : start().getArgOperand(1)->users()) {
      auto *Call = dyn_cast<CallInst>(Each);
      if (Call && calleeName(*Call) == "__kmpc_for_static_fini")
        End = Call;
      if (Call && calleeName(*Call).starts_with("__kmpc_dispatch_next_"))
        Next = Call;
    }
    if (Next) {
      End = &*Next->getParent()->getTerminator()->getSuccessor(1)->getFirstNonPHIIt();
      Value *Trips = start().getArgOperand(4);
      Last = IRBuilder<>(&start()).CreateSub(Trips, ConstantInt::get(Trips->getType(), 1));
      return;
    }
    for (User *Each : start().getArgOperand(5)->users())
      if (auto *Store = dyn_cast<StoreInst>(Each))
        Last = Store->getValueOperand();
    Exit = End->getParent();
  }

  /// A loop that is left in would hide from the plan that an iteration is brief.
  void straighten() const {
    BasicBlock *Head = Exit->getSinglePredecessor();
    if (!Head || pred_size(Head) != 2 || isa<PHINode>(Exit->front()))
      return;
    auto *Counter = dyn_cast<PHINode>(&Head->front());
    if (!Counter || !equals(Counter->getIncomingValue(0), 0))
      return;
    BasicBlock *Latch = Counter->getIncomingBlock(1);
    Head->removePredecessor(Latch);
    Latch->getTerminator()->replaceSuccessorWith(Head, Exit);
    Latch->getTerminator()->setMetadata(LLVMContext::MD_loop, nullptr);
  }

  CallList Starts;
  CallInst *Next = nullptr; ///< Asks for a piece, if the schedule is dynamic.
  Instruction *End = nullptr;
  BasicBlock *Exit = nullptr;
};

/// What the local that Load reads holds, if it is stored once. Otherwise null.
Value *onlyValueOf(LoadInst &Load) {
  Value *Local = Load.getPointerOperand(), *Only = nullptr;
  for (User *Each : Local->users()) {
    auto *Store = dyn_cast<StoreInst>(Each);
    if (Store && !Only && Store->getPointerOperand() == Local)
      Only = Store->getValueOperand();
    else if (!isa<LoadInst>(Each))
      return nullptr;
  }
  return isa<AllocaInst>(Local) && Only && Only->getType() == Load.getType() ? Only : nullptr;
}

/// V, which Inner's body computes, before Inner. Null unless that takes nothing but arithmetic.
Value *computeOutside(Value *V, const Region &Inner) {
  if (const auto *Parameter = dyn_cast_or_null<Argument>(V))
    return Inner.call().getArgOperand(Parameter->getArgNo());
  auto *Step = dyn_cast_or_null<Instruction>(V);
  if (!Step)
    return V;
  if (Value *Only = isa<LoadInst>(Step) ? onlyValueOf(*cast<LoadInst>(Step)) : nullptr)
    return computeOutside(Only, Inner);
  if (Step->mayReadOrWriteMemory() || isa<PHINode, AllocaInst>(Step))
    return nullptr;
  SmallVector<Value *> Operands;
  for (Value *Each : Step->operands())
    if (!Operands.emplace_back(computeOutside(Each, Inner)))
      return nullptr;
  Instruction *Copy = Step->clone();
  for (auto [Operand, Outside] : zip(Copy->operands(), Operands))
    Operand = Outside;
  Copy->insertBefore(Inner.call().getIterator());
  return Copy;
}

/// Puts the teams' loop around the region, where it can become one loop over the grid.
std::optional<Range> shareAroundRegion(const SourceLoop &Loop) {
  Function &Body = *Loop.start().getFunction();
  const Region Inner(*cast<CallInst>(Body.user_back()));
  CallInst &Call = Inner.call();
  Value *Last = computeOutside(Loop.Last, Inner), *Chunk = computeOutside(Loop.Teams.Chunk, Inner);
  if (!isKernel(*Call.getFunction()) || !Last || (Loop.Teams.Chunk && !Chunk))
    return std::nullopt;
  IRBuilder<> Builder(&Call);
  Type *Counter = Last->getType();
  if (!Loop.Teams.IsGiven)
    Chunk = Builder.CreateZExt(
        callRuntime(Builder, "__kmpc_get_hardware_num_threads_in_block", Builder.getInt32Ty()),
        Counter);
  Pieces Code(&Call, Call.getNextNode());
  Code.guard(Builder.CreateICmpNE(Last, Constant::getAllOnesValue(Counter)));
  const Range Own = Code.amongTeams({Constant::getNullValue(Counter), Last}, Chunk);
  Builder.SetInsertPoint(&Call);
  Call.setArgOperand(2, Builder.CreateZExt(Own.First, Builder.getInt64Ty()));
  Call.setArgOperand(3, Builder.CreateZExt(Own.Last, Builder.getInt64Ty()));
  Builder.SetInsertPoint(&Loop.start());
  return Range{Builder.CreateTrunc(Body.getArg(2), Counter),
               Builder.CreateTrunc(Body.getArg(3), Counter)};
}

} // namespace

Error annotateLoops(Function &F, const Notes &Known) {
  for (CallInst *Call : callsIn(F, startsLoop)) {
    const auto Source = Known.Loops.find(Place::of(Call->getDebugLoc()));
    if (Source == Known.Loops.end() && Known.HasWorkshare)
      continue;
    if (Source == Known.Loops.end())
      return unknownForm(*Call);
    if (Source->second.IsCombined)
      Call->addFnAttr(Attribute::get(F.getContext(), CombinedAttribute));
    if (Source->second.IsInBlocks)
      Call->addFnAttr(Attribute::get(F.getContext(), BlocksAttribute));
  }
  return Error::success();
}

bool hasCombinedLoop(Function &F) {
  return !callsIn(F, [](const CallBase &Call) {
            return Call.hasFnAttr(CombinedAttribute);
          }).empty();
}

void shareLoopsOnCpu(Function &F) {
  for (SourceLoop &Loop : SourceLoop::in(F)) {
    if (!Loop.isCombined())
      continue;
    Pieces Code = Loop.guarded();
    const Range OfTeam = Code.byTeamNumber(Loop.all(), Loop.Teams.Chunk);
    Loop.runOnly(Code.amongThreads(OfTeam, Loop.Threads.Chunk, Loop.start(), Loop.isLast()));
  }
}

void shareLoopsOnGpu(Function &F) {
  for (SourceLoop &Loop : SourceLoop::in(F)) {
    const std::optional<Range> Given = Loop.isCombined() ? shareAroundRegion(Loop) : std::nullopt;
    Pieces Code = Loop.guarded();
    if (Loop.isOfTeamsAlone()) {
      Loop.runOnly(Code.amongTeams(Loop.all(), Loop.Teams.Chunk));
    } else if (Loop.isCombined() || !startsDispatch(Loop.start())) {
      const Range OfTeam = Given               ? *Given
                           : Loop.isCombined() ? Code.byTeamNumber(Loop.all(), Loop.Teams.Chunk)
                                               : Loop.all();
      Value *Chunk =
          Loop.Threads.IsGiven ? Loop.Threads.Chunk : ConstantInt::get(Loop.Last->getType(), 1);
      Loop.runOnly(Code.amongThreads(OfTeam, Chunk, Loop.start(), Loop.isLast()));
    }
  }
}

} // namespace ferry::flang
