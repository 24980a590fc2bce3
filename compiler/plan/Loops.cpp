#include "compiler/plan/Loops.h"

#include "compiler/ir/Operations.h"
#include "compiler/ir/Variables.h"
#include "compiler/plan/PointerUses.h"
#include "compiler/reader/RuntimeCalls.h"

using namespace llvm;

namespace ferry {
namespace {

using abi::Sharing;

/// Unrolling serves to have several loads in flight, and these divisions' branches keep them apart.
bool hasLongDivision(const Loop *L) {
  return any_of(L->blocks(),
                [](const BasicBlock *Block) { return any_of(*Block, isLongDivision); });
}

LoopPlan planLoop(const StaticLoop &Loop, Sharing Among, Pieces Expected) {
  const LoopNest Nest(Loop);
  return {.Loop = Loop,
          .Among = Among,
          .IsCounted = Nest.hasExitTests(),
          .HasPiecesOfOne =
              equals(Loop.chunk(), 1) || (Loop.hasBlockSizeChunk() && Loop.innerRegions().empty()),
          .MayUnroll = Expected == Pieces::Many && none_of(Nest.overPieces(), hasLongDivision)};
}

void addWorkshared(Function &F, Sharing Among, Pieces Expected, SmallVectorImpl<LoopPlan> &Plans) {
  for (const StaticLoop &Loop : StaticLoop::worksharedIn(F))
    Plans.push_back(planLoop(Loop, Among, Expected));
}

enum class Inputs : uint8_t {
  Numbers, ///< Constants, and those of the kernel's parameters that are no pointers
  Memory   ///< Also memory that only a race could change
};

bool isMadeOf(Inputs Allowed, const Value *V, int Depth = 0) {
  constexpr int MostDepth = 16;
  const auto *Load = dyn_cast<LoadInst>(V);
  if (Allowed == Inputs::Numbers && V->getType()->isPointerTy() && !isa<AllocaInst>(V))
    return false;
  if (const auto *Global = dyn_cast<GlobalVariable>(V))
    return Global->getAddressSpace() != SharedAddressSpace;
  if (isa<ConstantData, Argument>(V))
    return true;
  // A scalar parameter whose address is taken lives in a local.
  if (isa<AllocaInst>(V))
    return !findUses(*V).Escapes && all_of(V->users(), [&](const User *U) {
      const auto *Store = dyn_cast<StoreInst>(U);
      return Store ? isa<Argument>(Store->getValueOperand())
                   : isa<LoadInst>(U) || (isa<CallBase>(U) && isRegion(*cast<CallBase>(U)));
    });
  return Depth < MostDepth &&
         (Load
              ? Load->isSimple()
              : isa<CastInst, BinaryOperator, CmpInst, SelectInst, GetElementPtrInst, ConstantExpr>(
                    V)) &&
         all_of(
             cast<User>(V)->operands(),
             [&](const Value *Operand) { return isMadeOf(Allowed, Operand, Depth + 1); });
}

Verdict canFlattenInto(const Region &Inner) {
  if (!isMadeOf(Inputs::Memory, Inner.threads()) || !isMadeOf(Inputs::Memory, Inner.condition()))
    return Verdict::no("its teams may have different numbers of threads");
  if (!Inner.body().hasOneUse())
    return Verdict::no("other code starts its region too");
  const auto Loops = StaticLoop::worksharedIn(Inner.body());
  if (Loops.empty() || any_of(Loops, [](const StaticLoop &Loop) {
        return !Loop.isChunked() || !equals(Loop.chunk(), 1);
      }))
    return Verdict::no("its threads have a schedule of their own");
  return Verdict::yes();
}

} // namespace

Verdict canFlatten(const StaticLoop &Distribute) {
  const SmallVector<Region, 2> Regions = Distribute.innerRegions();
  if (Regions.empty())
    return Verdict::no("no region shares out its iterations");
  if (Regions != Region::in(*Distribute.call().getFunction()))
    return Verdict::no("the kernel has other regions");
  if (!LoopNest(Distribute).hasExitTests())
    return Verdict::no("its test has an unknown form");
  for (const Region &Inner : Regions)
    if (const Verdict Found = canFlattenInto(Inner); !Found)
      return Found;
  if (!Distribute.hasBlockSizeChunk())
    return Verdict::no("its teams have a schedule of their own");
  return Verdict::yes();
}

Verdict canHostCount(const StaticLoop &Distribute) {
  if (countsUnlikeHost(*Distribute.call().getFunction()))
    return Verdict::no("a loop of its file is not the same on the host");
  const Value *Last = Distribute.lastIteration();
  return Last && isMadeOf(Inputs::Numbers, Last)
             ? Verdict::yes()
             : Verdict::no("its bounds depend on more than numbers that the launch passes");
}

bool mayDispatch(const Region &Inner) {
  // Worksharing loops do not nest, so what one calls holds no other.
  const bool IsOneLoop =
      any_of(StaticLoop::distributedIn(*Inner.call().getFunction()),
             [&](const StaticLoop &Loop) { return is_contained(Loop.innerRegions(), Inner); });
  if (IsOneLoop)
    return !callsIn(Inner.body(), Role::DispatchedLoop).empty();
  return reaches(Inner.body(), [](const CallBase &Call) {
    return roleOf(Call) == Role::DispatchedLoop || isOpaque(Call);
  });
}

SmallVector<LoopPlan> planLoops(Function &F) {
  SmallVector<LoopPlan> Plans;
  for (const StaticLoop &Loop : StaticLoop::distributedIn(F))
    Plans.push_back(planLoop(Loop, Sharing::Teams, Pieces::Many));
  addWorkshared(F, Sharing::Threads, Pieces::Many, Plans);
  return Plans;
}

SmallVector<LoopPlan> planKernelLoops(Function &Kernel, Pieces Expected) {
  SmallVector<LoopPlan> Plans;
  bool IsFlat = false;
  for (const StaticLoop &Loop : StaticLoop::distributedIn(Kernel)) {
    const Verdict Flattens = canFlatten(Loop);
    IsFlat |= static_cast<bool>(Flattens);
    Plans.push_back(planLoop(Loop, Flattens ? Sharing::FlatOuter : Sharing::Teams, Expected));
    Plans.back().Flattens = Flattens;
  }
  for (Function *Body : kernelAndRegions(Kernel))
    addWorkshared(*Body, IsFlat ? Sharing::FlatInner : Sharing::Threads,
                  IsFlat ? Expected : Pieces::Many, Plans);
  return Plans;
}

} // namespace ferry
