#include "compiler/lower/Loops.h"

#include "compiler/lower/Regions.h"
#include "compiler/nvptx/Divisions.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;

namespace ferry {
namespace {

enum InitOperand { Schedule = 2, IsLast, Lower, Upper, Stride, Chunk = 8 };
enum InnerRegionOperand { PieceLower = 2, PieceUpper };

bool isLoadOf(const Value *V, const Value *Address) {
  while (const auto *Cast = dyn_cast<CastInst>(V))
    V = Cast->getOperand(0);
  const auto *Load = dyn_cast<LoadInst>(V);
  return Load && Load->getPointerOperand() == Address;
}

bool isOne(const Value *V) {
  const auto *Constant = dyn_cast<ConstantInt>(V);
  return Constant && Constant->isOne();
}

/// The loops that follow one call. For `if(simd:)` Clang makes two copies of a loop, and sometimes
/// of the call, all on the same variables.
class LoopNest {
public:
  explicit LoopNest(CallInst &Init) : Init(Init), Tree(*Init.getFunction()), Info(Tree) {}

  /// The loops that step from one piece to the next.
  SmallSetVector<Loop *, 2> overPieces() const {
    SmallSetVector<Loop *, 2> Found;
    for (User *U : Init.getArgOperand(Stride)->users())
      if (auto *Load = dyn_cast<LoadInst>(U))
        if (Loop *L = Info.getLoopFor(Load->getParent());
            L && !L->contains(&Init) && Tree.dominates(&Init, Load))
          Found.insert(L);
    return Found;
  }

  /// The loops that walk through one piece.
  SmallVector<Loop *> withinPiece(Loop &Outer) const {
    auto StartsAtLower = [&](const PHINode &Phi) {
      return any_of(Phi.incoming_values(),
                    [&](const Value *V) { return isLoadOf(V, Init.getArgOperand(Lower)); });
    };
    return to_vector(make_filter_range(Outer.getSubLoops(), [&](Loop *L) {
      return any_of(L->getHeader()->phis(), StartsAtLower);
    }));
  }

  /// Makes L run Count times, in place of its first exit test.
  void count(Loop &L, Value *Count) const {
    BasicBlock *Header = L.getHeader();
    IRBuilder<> Builder(Header, Header->begin());
    PHINode *Left = Builder.CreatePHI(Count->getType(), 2, "pieces");
    Builder.SetInsertPoint(Header, Header->getFirstInsertionPt());
    Value *Next = Builder.CreateSub(Left, ConstantInt::get(Count->getType(), 1));
    for (BasicBlock *From : predecessors(Header))
      Left->addIncoming(L.contains(From) ? Next : Count, From);
    exitTest(L).setCondition(Builder.CreateIsNotNull(Left));
  }

  /// Makes the outer loop of a flattened pair a single pass. Left as a loop, it would draw the
  /// region's later computations ahead of the inner loop, where they hold registers.
  void straighten(Loop &L) const {
    BasicBlock *Exit = exitTest(L).getSuccessor(1), *Latch = L.getLoopLatch();
    for (PHINode &Phi : Exit->phis())
      Phi.addIncoming(Phi.getIncomingValueForBlock(exitTest(L).getParent()), Latch);
    L.getHeader()->removePredecessor(Latch, true);
    Latch->getTerminator()->replaceSuccessorWith(L.getHeader(), Exit);
  }

private:
  BranchInst &exitTest(Loop &L) const {
    SmallVector<BasicBlock *> Exiting;
    L.getExitingBlocks(Exiting);
    BasicBlock *First = *min_element(Exiting, [&](BasicBlock *A, BasicBlock *B) {
      return Tree.getNode(A)->getLevel() < Tree.getNode(B)->getLevel();
    });
    return *cast<BranchInst>(First->getTerminator());
  }

  CallInst &Init;
  DominatorTree Tree;
  LoopInfo Info;
};

/// Clang moves a piece's end by the stride and only then cuts it, so the sum may not fit.
void saturateUpperBound(CallInst &Init) {
  Intrinsic::ID Add = calleeName(Init).ends_with("u") ? Intrinsic::uadd_sat : Intrinsic::sadd_sat;
  for (User *U : Init.getArgOperand(Upper)->users()) {
    auto *Store = dyn_cast<StoreInst>(U);
    auto *Sum = Store ? dyn_cast<BinaryOperator>(Store->getValueOperand()) : nullptr;
    if (Sum && isLoadOf(Sum->getOperand(1), Init.getArgOperand(Stride)))
      Store->setOperand(
          0, IRBuilder<>(Sum).CreateBinaryIntrinsic(Add, Sum->getOperand(0), Sum->getOperand(1)));
  }
}

/// Unrolling serves to have several loads in flight, and these divisions' branches keep them apart.
bool hasLongDivision(const Loop &L) {
  return any_of(L.blocks(), [](const BasicBlock *Block) { return any_of(*Block, isLongDivision); });
}

void forbidUnrolling(Loop &L) {
  LLVMContext &Context = L.getHeader()->getContext();
  MDNode *Hint = MDNode::get(Context, MDString::get(Context, "llvm.loop.unroll.disable"));
  L.setLoopID(makePostTransformationMetadata(Context, L.getLoopID(), {}, Hint));
}

} // namespace

SmallVector<StaticLoop, 1> StaticLoop::find(Function &F, StringRef Prefix) {
  return map_to_vector<1>(callsIn(F, Prefix), [](CallInst *Init) { return StaticLoop(Init); });
}

SmallVector<StaticLoop, 1> StaticLoop::distributedIn(Function &F) {
  return find(F, "__kmpc_distribute_static_init_");
}

SmallVector<StaticLoop, 1> StaticLoop::workshared(Function &F) {
  return find(F, "__kmpc_for_static_init_");
}

bool StaticLoop::isChunked() const {
  int64_t Kind = cast<ConstantInt>(Init->getArgOperand(Schedule))->getSExtValue();
  Kind &= ~abi::ScheduleModifiers;
  return Kind != abi::Static && Kind != abi::Distribute;
}

bool StaticLoop::hasBlockSizeChunk() const {
  const Value *Size = Init->getArgOperand(Chunk);
  if (const auto *Cast = dyn_cast<CastInst>(Size))
    Size = Cast->getOperand(0);
  const auto *Call = dyn_cast<CallInst>(Size);
  return Call && calleeName(*Call) == "__kmpc_get_hardware_num_threads_in_block";
}

CallList StaticLoop::innerRegions() const {
  return callsIn(*Init->getFunction(), [&](const CallBase &Call) {
    return isRegion(Call) && Call.arg_size() > PieceUpper &&
           isLoadOf(Call.getArgOperand(PieceLower), Init->getArgOperand(Lower));
  });
}

bool StaticLoop::skipsIterations() const {
  if (!hasBlockSizeChunk() || !innerRegions().empty())
    return false;
  LoopNest Nest(*Init);
  return all_of(Nest.overPieces(), [&](Loop *L) { return Nest.withinPiece(*L).empty(); });
}

bool StaticLoop::canFlatten() const {
  auto GoesRoundOneByOne = [](const StaticLoop &Inner) {
    return Inner.isChunked() && isOne(Inner.Init->getArgOperand(Chunk));
  };
  CallList Regions = innerRegions();
  return hasBlockSizeChunk() && !Regions.empty() &&
         Regions == callsIn(*Init->getFunction(), isRegion) &&
         all_of(Regions, [&](CallInst *Region) {
           auto Inner = workshared(*Region->getCalledFunction());
           return !Inner.empty() && all_of(Inner, GoesRoundOneByOne);
         });
}

void StaticLoop::flatten(Pieces Expected, const Runtime &Library) const {
  for (CallInst *Region : innerRegions()) {
    for (const StaticLoop &Inner : workshared(*Region->getCalledFunction()))
      Inner.lower(abi::Sharing::FlatInner, Expected, Library);
    IRBuilder<> Builder(Region);
    Library.call(Builder, "__ferry_find_last_team",
                 {Init->getArgOperand(IsLast), Region->getArgOperand(PieceUpper),
                  regionCondition(*Region), regionThreads(*Region)});
  }
  lower(abi::Sharing::FlatOuter, Expected, Library);
}

void StaticLoop::lower(abi::Sharing Among, Pieces Expected, const Runtime &Library) const {
  auto *Type = cast<IntegerType>(Init->getArgOperand(Chunk)->getType());
  Value *One = ConstantInt::get(Type, 1);
  // With no region to share a piece out, it is one party's work: this repairs `teams loop` too.
  Value *Size = hasBlockSizeChunk() && innerRegions().empty() ? One : Init->getArgOperand(Chunk);

  IRBuilder<> Builder(Init);
  Value *Count =
      Library.call(Builder, "__ferry_static_loop_" + std::to_string(Type->getBitWidth()),
                   {Builder.getInt32(static_cast<uint32_t>(Among)), Builder.getInt1(isChunked()),
                    Init->getArgOperand(IsLast), Init->getArgOperand(Lower),
                    Init->getArgOperand(Upper), Init->getArgOperand(Stride), Size});
  LoopNest Nest(*Init);
  for (Loop *L : Nest.overPieces()) {
    if (Among == abi::Sharing::FlatOuter) {
      Nest.straighten(*L);
      continue;
    }
    if (isOne(Size))
      for (Loop *Inner : Nest.withinPiece(*L))
        Nest.count(*Inner, One);
    Nest.count(*L, Count);
    if (Expected == Pieces::Few || hasLongDivision(*L))
      forbidUnrolling(*L);
  }
  saturateUpperBound(*Init);
  Init->eraseFromParent();
}

void lowerWorksharing(Function &F, const Runtime &Library) {
  for (const StaticLoop &Loop : StaticLoop::distributedIn(F))
    Loop.lower(abi::Sharing::Teams, StaticLoop::Pieces::Many, Library);
  for (const StaticLoop &Loop : StaticLoop::workshared(F))
    Loop.lower(abi::Sharing::Threads, StaticLoop::Pieces::Many, Library);

  // Worksharing loops do not nest within a function, so one state serves them all.
  CallList Dispatches = callsIn(F, "__kmpc_dispatch_");
  Value *State = Dispatches.empty() ? nullptr : createLocalBytes(F, abi::LoopStateBytes);
  for (CallInst *Call : Dispatches)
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
