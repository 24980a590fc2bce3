#include "compiler/lower/Reductions.h"

#include "compiler/ir/Calls.h"
#include "compiler/plan/PointerUses.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ferry {
namespace {

enum TeamsReduceOperand { List = 4, Shuffle, WarpCopy, StoreSlot, LoadSlot = 9, CombineSlot };

/// Whether nothing but the update of the originals follows Reduce.
bool closesKernel(CallInst &Reduce, const BlockSet &Combining) {
  auto HasEffect = [](const Instruction &I) {
    return I.mayHaveSideEffects() && !I.isLifetimeStartOrEnd();
  };
  for (const BasicBlock *Block : depth_first(Reduce.getParent()))
    if (Block != Reduce.getParent() && !Combining.contains(Block) && any_of(*Block, HasEffect))
      return false;
  return true;
}

uint32_t parametersUsedOnlyIn(Function &Kernel, const BlockSet &Blocks, const Runtime &Library) {
  auto IsInside = [&](const Instruction &I) { return Blocks.contains(I.getParent()); };
  uint32_t Found = 0;
  for (Argument &Parameter : drop_begin(Kernel.args())) {
    if (Parameter.getArgNo() >= 32 || !Parameter.getType()->isPointerTy())
      continue;
    PointerUses Others = findUses(Parameter, Library, IsInside);
    if (!Others.Reads && Others.onlyReads())
      Found |= 1U << Parameter.getArgNo();
  }
  return Found;
}

} // namespace

Use &reductionList(CallInst &Reduce) {
  constexpr unsigned ListOfParallelReduce = 2;
  return Reduce.getArgOperandUse(calleeName(Reduce) == TeamsReduceName ? unsigned{List}
                                                                       : ListOfParallelReduce);
}

SmallVector<StoreInst *> listEntries(Function &F, const Value &List) {
  SmallVector<StoreInst *> Entries;
  for (Instruction &I : instructions(F))
    if (auto *Store = dyn_cast<StoreInst>(&I);
        Store && getUnderlyingObject(Store->getPointerOperand()) == getUnderlyingObject(&List))
      Entries.push_back(Store);
  return Entries;
}

uint64_t sizeOfEntry(const StoreInst &Entry) {
  const Value *Address = Entry.getValueOperand()->stripPointerCasts();
  if (const auto *Call = dyn_cast<CallInst>(Address);
      Call && calleeName(*Call) == "__kmpc_alloc_shared") {
    const auto *Bytes = dyn_cast<ConstantInt>(Call->getArgOperand(0));
    return Bytes ? Bytes->getZExtValue() : 0;
  }
  bool MayBeNull = false, MayBeFreed = false;
  return Address->getPointerDereferenceableBytes(Entry.getModule()->getDataLayout(), MayBeNull,
                                                 MayBeFreed);
}

BlockSet blocksThatCombine(Function &F) {
  BlockSet Found;
  DominatorTree Tree(F);
  // Clang emits `if (reduce(...) == 1)`.
  for (StringRef Name : {ParallelReduceName, TeamsReduceName})
    for (CallInst *Reduce : callsIn(F, Name)) {
      SmallVector<BasicBlock *> Blocks;
      Tree.getDescendants(Reduce->getParent()->getTerminator()->getSuccessor(0), Blocks);
      Found.insert(Blocks.begin(), Blocks.end());
    }
  return Found;
}

uint32_t lowerTeamsReduction(Function &Kernel, abi::Execution Mode, const Runtime &Library) {
  bool WholeBlock = Mode != abi::Execution::Forked;
  uint32_t Late = 0;
  for (CallInst *Reduce : callsIn(Kernel, TeamsReduceName)) {
    IRBuilder<> Builder(Reduce);
    SmallVector<Value *> Arguments{Kernel.getArg(0)};
    for (TeamsReduceOperand Operand : {List, Shuffle, WarpCopy, StoreSlot, LoadSlot, CombineSlot})
      if (WholeBlock || (Operand != Shuffle && Operand != WarpCopy))
        Arguments.push_back(Reduce->getArgOperand(Operand));
    if (WholeBlock) {
      BlockSet Combining = blocksThatCombine(Kernel);
      bool Closes = closesKernel(*Reduce, Combining);
      Arguments.push_back(Builder.getInt1(Closes));
      Late = Closes ? parametersUsedOnlyIn(Kernel, Combining, Library) : 0;
    }
    Reduce->replaceAllUsesWith(Library.call(
        Builder, WholeBlock ? "__ferry_reduce_blocks" : "__ferry_reduce_main_threads", Arguments));
    Reduce->eraseFromParent();
  }
  return Late;
}

} // namespace ferry
