#include "compiler/reader/Reductions.h"

#include "compiler/reader/RuntimeCalls.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ferry {
namespace {

uint64_t bytesAt(const Value &Address, const DataLayout &Layout) {
  if (const auto *Call = dyn_cast<CallInst>(&Address);
      Call && roleOf(*Call) == Role::AllocateLocal) {
    const auto *Bytes = dyn_cast<ConstantInt>(Call->getArgOperand(0));
    return Bytes ? Bytes->getZExtValue() : 0;
  }
  bool MayBeNull = false, MayBeFreed = false;
  return Address.getPointerDereferenceableBytes(Layout, MayBeNull, MayBeFreed);
}

SmallVector<ListItem> itemsOf(const Value &List, Function &F) {
  SmallVector<ListItem> Items;
  for (Instruction &I : instructions(F))
    if (auto *Store = dyn_cast<StoreInst>(&I);
        Store && getUnderlyingObject(Store->getPointerOperand()) == getUnderlyingObject(&List)) {
      Value *Variable = Store->getValueOperand()->stripPointerCasts();
      Items.push_back({Store, Variable, bytesAt(*Variable, F.getParent()->getDataLayout())});
    }
  return Items;
}

} // namespace

SmallVector<Reduction, 1> Reduction::in(Function &F) {
  return map_to_vector<1>(callsIn(F, isReduction), [](CallInst *Call) { return Reduction(Call); });
}

bool Reduction::isOverLeague() const { return roleOf(*Call) == Role::ReduceLeague; }

Use &Reduction::operand(unsigned AfterList) const {
  return Call->getArgOperandUse((isOverLeague() ? 4 : 2) + AfterList);
}

SmallVector<ListItem> Reduction::items() const { return itemsOf(*list(), *Call->getFunction()); }

SmallVector<Value *, 3> Reduction::slotFunctions() const {
  assert(isOverLeague());
  return {operand(3), operand(5), operand(6)};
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

BlockSet blocksThatCombine(Function &F) {
  BlockSet Found;
  const DominatorTree Tree(F);
  for (CallInst *Reduce : callsIn(F, isReduction)) {
    auto *Branch = dyn_cast<BranchInst>(Reduce->getParent()->getTerminator());
    auto *Test =
        Branch && Branch->isConditional() ? dyn_cast<ICmpInst>(Branch->getCondition()) : nullptr;
    SmallVector<BasicBlock *> Blocks;
    if (Test && Test->getPredicate() == ICmpInst::ICMP_EQ && Test->getOperand(0) == Reduce)
      Tree.getDescendants(Branch->getSuccessor(0), Blocks);
    Found.insert(Blocks.begin(), Blocks.end());
  }
  return Found;
}

SmallVector<CopyPrivate, 1> CopyPrivate::in(Function &F) {
  return map_to_vector<1>(callsIn(F, Role::CopyPrivate),
                          [](CallInst *Call) { return CopyPrivate(Call); });
}

SmallVector<ListItem> CopyPrivate::items() const { return itemsOf(*list(), *Call->getFunction()); }

} // namespace ferry
