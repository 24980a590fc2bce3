#include "compiler/reader/Reductions.h"

#include "compiler/reader/RuntimeCalls.h"

#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ferry {
namespace {

bool holdsPointers(Type *Stored) {
  return Stored->isPointerTy() || any_of(Stored->subtypes(), holdsPointers);
}

SmallVector<ListItem> itemsOf(const Value &List, Function &F) {
  SmallVector<ListItem> Items;
  for (Instruction &I : instructions(F))
    if (auto *Store = dyn_cast<StoreInst>(&I);
        Store && getUnderlyingObject(Store->getPointerOperand()) == getUnderlyingObject(&List)) {
      Value *Variable = Store->getValueOperand()->stripPointerCasts();
      const DataLayout &Layout = F.getParent()->getDataLayout();
      bool MayBeNull = false, MayBeFreed = false;
      Items.push_back({Store, Variable,
                       Variable->getPointerDereferenceableBytes(Layout, MayBeNull, MayBeFreed),
                       Variable->getPointerAlignment(Layout)});
    }
  return Items;
}

} // namespace

bool ListItem::mayPointIntoItself() const {
  const auto *Local = dyn_cast<AllocaInst>(Variable);
  return !Local ||
         (Local->getAllocatedType()->isAggregateType() && holdsPointers(Local->getAllocatedType()));
}

SmallVector<Reduction, 1> Reduction::in(Function &F) {
  return map_to_vector<1>(callsIn(F, isReduction), [](CallInst *Call) { return Reduction(Call); });
}

bool Reduction::isOverLeague() const { return roleOf(*Call) == Role::ReduceLeague; }

Use &Reduction::operand(unsigned AfterList) const {
  return Call->getArgOperandUse((isOverLeague() ? 4 : 2) + AfterList);
}

SmallVector<ListItem> Reduction::items() const { return itemsOf(*list(), *Call->getFunction()); }

BranchInst *Reduction::test() const {
  auto *Branch = dyn_cast<BranchInst>(Call->getParent()->getTerminator());
  auto *Test =
      Branch && Branch->isConditional() ? dyn_cast<ICmpInst>(Branch->getCondition()) : nullptr;
  return Test && Test->getPredicate() == ICmpInst::ICMP_EQ && Test->getOperand(0) == Call ? Branch
                                                                                          : nullptr;
}

Function *Reduction::combiner() const {
  for (CallInst *Each : callsIn(*cast<Function>(shuffle()->stripPointerCasts()), ""))
    if (Function *Callee = Each->getCalledFunction(); Callee && isCombiner(*Callee))
      return Callee;
  return nullptr;
}

bool isReduction(const CallBase &Call) {
  return hasRole(Call, {Role::ReduceRegion, Role::ReduceLeague});
}

/// Kernels are named after the program's functions, and this is no part of an ordinary identifier.
bool isCombiner(const Function &F) { return F.getName().contains("omp$reduction$reduction_func"); }

BlockSet blocksThatCombine(const Reduction &Reduce) {
  SmallVector<BasicBlock *> Blocks;
  if (const BranchInst *Test = Reduce.test())
    DominatorTree(*Reduce.call().getFunction()).getDescendants(Test->getSuccessor(0), Blocks);
  return {Blocks.begin(), Blocks.end()};
}

BlockSet blocksThatCombine(Function &F) {
  BlockSet Found;
  for (const Reduction &Reduce : Reduction::in(F))
    set_union(Found, blocksThatCombine(Reduce));
  return Found;
}

SmallVector<CopyPrivate, 1> CopyPrivate::in(Function &F) {
  return map_to_vector<1>(callsIn(F, Role::CopyPrivate),
                          [](CallInst *Call) { return CopyPrivate(Call); });
}

SmallVector<ListItem> CopyPrivate::items() const { return itemsOf(*list(), *Call->getFunction()); }

} // namespace ferry
