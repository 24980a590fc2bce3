#include "compiler/nvptx/Lanes.h"

#include "compiler/ir/Traits.h"
#include "compiler/ir/Variables.h"
#include "compiler/lower/Twins.h"
#include "compiler/nvptx/SimdLoops.h"
#include "compiler/nvptx/Warps.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace ferry {
namespace {

/// Bits. The runtime's code at a kernel's two ends uses only what the launch block leads to.
enum Owner : uint8_t { Runtime = 1, Program = 2 };

unsigned ownersOf(const Value *Address) {
  unsigned Found = 0;
  SmallSetVector<const Value *, 8> Addresses;
  Addresses.insert(Address);
  for (size_t Index = 0; Index < Addresses.size(); ++Index) {
    SmallVector<const Value *> Objects;
    getUnderlyingObjects(Addresses[Index], Objects, nullptr, /*MaxLookup=*/0);
    for (const Value *Object : Objects)
      if (const auto *Load = dyn_cast<LoadInst>(Object))
        Addresses.insert(Load->getPointerOperand());
      else if (const auto *Parameter = dyn_cast<Argument>(Object))
        Found |= Parameter->getArgNo() ? Program : Runtime;
      else if (isa<GlobalVariable>(Object) &&
               Object->getType()->getPointerAddressSpace() != SharedAddressSpace)
        Found |= Program;
      else
        Found |= Runtime | Program;
  }
  return Found;
}

/// Null unless I stores.
const Value *destinationOf(const Instruction &I) {
  if (const auto *Block = dyn_cast<MemIntrinsic>(&I))
    return Block->getRawDest();
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(I))
    return I.getOperand(0);
  return isa<StoreInst>(I) ? getLoadStorePointerOperand(&I) : nullptr;
}

/// The plan has found no intrinsic or assembly with an effect in the program's own code.
bool canRepeat(const Instruction &I) {
  if (const Value *Address = destinationOf(I))
    return ownersOf(Address) == Runtime ||
           (ownersOf(Address) == Program && !I.isAtomic() && !isa<MemMoveInst>(I));
  const auto *Call = dyn_cast<CallBase>(&I);
  return !isa<AllocaInst>(I) &&
         (!Call || isa<IntrinsicInst>(Call) || Call->isInlineAsm() || Call->onlyReadsMemory());
}

bool isProgramsLoop(const Loop &L) {
  return any_of(L.blocks(), [](const BasicBlock *Block) {
    return any_of(*Block, [](const Instruction &I) {
      const Value *Address = isa<LoadInst>(I) ? I.getOperand(0) : destinationOf(I);
      return Address && ownersOf(Address) != Runtime;
    });
  });
}

/// A parameter counts only if it is that of all loops.
void noteLengths(ArrayRef<SimdLoop> All, abi::KernelTraits &Traits) {
  const Argument *Parameter = All.front().lengthParameter();
  if (Parameter &&
      all_of(All, [&](const SimdLoop &Each) { return Each.lengthParameter() == Parameter; }))
    Traits.LengthParameter = Parameter->getArgNo();
  else if (all_of(All, std::mem_fn(&SimdLoop::constantLength)))
    Traits.Length = All.front().constantLength();
}

} // namespace

bool shareSimdLoops(Function &F, DominatorTree &Tree, LoopInfo &Loops, ScalarEvolution &Evolution) {
  auto Traits = pendingTraits(F, abi::Twin::Lanes);
  if (!Traits || !all_of(instructions(F), canRepeat))
    return false;
  for (Loop *L : to_vector(Loops))
    simplifyLoop(L, &Tree, &Loops, &Evolution, nullptr, nullptr, /*PreserveLCSSA=*/false);
  for (Loop *L : Loops)
    formLCSSARecursively(*L, Tree, &Loops, &Evolution);
  SmallVector<SimdLoop, 2> Shared;
  for (Loop *L : Loops.getLoopsInPreorder()) {
    if (!L->isInnermost() || !isProgramsLoop(*L))
      continue;
    std::optional<SimdLoop> Read = SimdLoop::read(*L, Tree, Evolution);
    if (!Read)
      return true;
    Shared.push_back(std::move(*Read));
  }
  if (Shared.empty())
    return true;

  noteLengths(Shared, *Traits);
  for (Instruction &I : instructions(F))
    if (const Value *Address = destinationOf(I); Address && ownersOf(Address) == Program) {
      IRBuilder<> Builder(&I);
      if (any_of(Shared, [&](const SimdLoop &Each) { return Each.contains(I); }))
        Traits->Flags |= abi::LanesStore;
      else
        syncLanes(Builder);
    }
  for_each(Shared, std::mem_fn(&SimdLoop::prepare));
  for_each(Shared, std::mem_fn(&SimdLoop::share));
  publishTraits(F, *Traits);
  return true;
}

} // namespace ferry
