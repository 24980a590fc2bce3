#include "compiler/lower/Accumulators.h"

#include "abi/DeviceInterface.h"
#include "compiler/ir/Variables.h"

#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace ferry {
namespace {

/// Calls Add(Builder, Address, Amount) in place of Step.
void replace(const Addition &Step, function_ref<void(IRBuilderBase &, Value *, Value *)> Add) {
  for (Instruction *I = Step.Load; I != Step.Store; I = I->user_back())
    I->dropPoisonGeneratingFlags();
  Type *Number = Step.Load->getType();
  Step.Load->replaceAllUsesWith(Number->isIntegerTy() ? ConstantInt::get(Number, 0)
                                                      : ConstantFP::getNegativeZero(Number));
  IRBuilder<> Builder(Step.Store);
  Add(Builder, Step.Store->getPointerOperand(), Step.Store->getValueOperand());
  Step.Store->eraseFromParent();
  Step.Load->eraseFromParent();
}

/// Clang's loops over an array are one block each, which would go on for nothing.
void eraseWithLoop(Instruction &I) {
  BasicBlock *Block = I.getParent();
  const bool IsWrite = isa<StoreInst>(I);
  I.eraseFromParent();
  auto *Branch = dyn_cast<BranchInst>(Block->getTerminator());
  if (!IsWrite || !Branch || !Branch->isConditional() || Branch->getSuccessor(1) != Block ||
      any_of(*Block, [&](const Instruction &Each) {
        return Each.mayHaveSideEffects() || Each.isUsedOutsideOfBlock(Block);
      }))
    return;
  Branch->setCondition(ConstantInt::getTrue(Block->getContext()));
  ConstantFoldTerminator(Block);
}

void drop(const SumCopy &Copy) {
  Value *Sum = Copy.ToOriginal.Store->getValueOperand();
  eraseWithLoop(*Copy.ToOriginal.Store);
  for (Value *Each : std::array<Value *, 3>{Sum, Copy.ToOriginal.Load, Copy.Total})
    cast<Instruction>(Each)->eraseFromParent();
  for (Instruction *Each : Copy.Obsolete)
    eraseWithLoop(*Each);
}

void dissolve(const Reduction &Reduce) {
  for (const ListItem &Item : Reduce.items())
    Item.Entry->eraseFromParent();
  Reduce.call().replaceAllUsesWith(ConstantInt::get(Reduce.call().getType(), 1));
  Reduce.call().eraseFromParent();
}

std::string nameFor(StringRef Job, const Accumulator &Plan) {
  return ("__ferry_" + Job + (Plan.IsExact ? "_exact_" : "_") +
          (Plan.Element->isIntegerTy() ? "i" : "f") + Twine(Plan.Element->getScalarSizeInBits()))
      .str();
}

SmallVector<Value *> describe(IRBuilderBase &Builder, const Accumulator &Plan, Constant *State) {
  return {State, Builder.getInt32(Plan.SharedBytes), Builder.getInt64(Plan.Bytes)};
}

} // namespace

void makeAtomic(const Addition &Step) {
  replace(Step, [](IRBuilderBase &Builder, Value *Address, Value *Amount) {
    Builder.CreateAtomicRMW(Amount->getType()->isIntegerTy() ? AtomicRMWInst::Add
                                                             : AtomicRMWInst::FAdd,
                            Address, Amount, std::nullopt, AtomicOrdering::Monotonic);
  });
}

Accumulation::Accumulation(const AccumulatorPlan &Plan, Function &Kernel, const Runtime &Library)
    : Kernel(Kernel), Library(Library) {
  for_each(Plan.Dissolved, dissolve);
  for_each(Plan.Direct, makeAtomic);
  for (const Accumulator &Each : Plan.Accumulators) {
    Type *Bytes = ArrayType::get(Type::getInt8Ty(Kernel.getContext()),
                                 abi::AccumulatorHeaderBytes + Each.SharedBytes);
    States.emplace_back(Each,
                        createShared(*Kernel.getParent(), Bytes, Align(16), "ferry_accumulator"));
    redirect(Each, States.back().second);
  }
  for_each(Plan.Dropped, drop);
  // A region's original is the team's copy, and so comes to be the league's original too.
  for (const SumCopy &Each : Plan.Dropped) {
    Each.Array->replaceAllUsesWith(Each.Original);
    Each.Array->eraseFromParent();
  }
}

void Accumulation::redirect(const Accumulator &Plan, Constant *State) const {
  auto *Computed = dyn_cast<Instruction>(Plan.Original);
  IRBuilder<> Builder(Computed ? &*Computed->getInsertionPointAfterDef().value()
                               : startOfCode(Kernel));
  Library.call(Builder, "__ferry_set_original", {State, Plan.Original});
  DenseMap<Function *, Value *> Originals{{&Kernel, Plan.Original}};
  for (const Addition &Each : Plan.Updates) {
    Function &F = *Each.Store->getFunction();
    if (!Originals.contains(&F)) {
      Builder.SetInsertPoint(startOfCode(F));
      Originals[&F] = Library.call(Builder, "__ferry_get_original", State);
    }
    replace(Each, [&](IRBuilderBase &At, Value *Address, Value *Amount) {
      SmallVector<Value *> Arguments = describe(At, Plan, State);
      Arguments.append({Originals.at(&F), Address, Amount});
      Library.call(At, nameFor("add", Plan), Arguments);
    });
  }
}

void Accumulation::enclose() const {
  if (States.empty())
    return;
  IRBuilder<> Builder(startOfCode(Kernel));
  Value *Launch = Kernel.getArg(0);
  for (const auto &[Plan, State] : States)
    Library.call(
        Builder, "__ferry_open_accumulator",
        {State, Builder.getInt32(Plan.SharedBytes), Launch, Builder.getInt32(Plan.TotalsOffset)});
  Library.call(Builder, "__ferry_sync_block");

  for (BasicBlock &Block : Kernel) {
    if (!isa<ReturnInst>(Block.getTerminator()))
      continue;
    Builder.SetInsertPoint(Block.getTerminator());
    Library.call(Builder, "__ferry_sync_block");
    for (const auto &[Plan, State] : States)
      Library.call(Builder, nameFor("flush", Plan), describe(Builder, Plan, State));
    Value *IsLast = nullptr;
    for (const auto &[Plan, State] : States) {
      if (!Plan.IsExact)
        continue;
      IsLast = IsLast ? IsLast : Library.call(Builder, "__ferry_has_flushed_last", Launch);
      Library.call(Builder, nameFor("round", Plan), {State, Builder.getInt64(Plan.Bytes), IsLast});
    }
  }
}

} // namespace ferry
