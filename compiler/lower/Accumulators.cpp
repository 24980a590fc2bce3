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
    State &Made = create(Each, /*IsTally=*/false);
    auto *Computed = dyn_cast<Instruction>(Each.Original);
    IRBuilder<> Builder(!Computed                ? startOfCode(Kernel)
                        : isa<PHINode>(Computed) ? &*Computed->getParent()->getFirstInsertionPt()
                                                 : Computed->getNextNode());
    Library.call(Builder, "__ferry_set_original", {Made.Shared, Each.Original});
    for (const Addition &Step : Each.Updates)
      replace(Step, [&](IRBuilderBase &At, Value *Address, Value *Amount) {
        add(At, Made, Address, Amount);
      });
  }
  for_each(Plan.Dropped, drop);
  // A region's original is the team's copy, and so comes to be the league's original too.
  for (const SumCopy &Each : Plan.Dropped) {
    Each.Array->replaceAllUsesWith(Each.Original);
    Each.Array->eraseFromParent();
  }
}

void Accumulation::tally(const TallyPlan &Plan) {
  for (const Tally &Each : Plan.Tallies) {
    State &Made = create({.Original = Each.Parameter,
                          .Element = Each.Updates[0]->getType(),
                          .SharedBytes = Plan.Bytes},
                         /*IsTally=*/true);
    for (AtomicRMWInst *Update : Each.Updates) {
      IRBuilder<> Builder(Update);
      Value *Amount = Update->getValOperand();
      add(Builder, Made, Update->getPointerOperand(),
          Update->getOperation() == AtomicRMWInst::Sub ? Builder.CreateNeg(Amount) : Amount);
      Update->eraseFromParent();
    }
  }
}

Accumulation::State &Accumulation::create(const Accumulator &Plan, bool IsTally) {
  Type *Bytes = ArrayType::get(Type::getInt8Ty(Kernel.getContext()),
                               abi::AccumulatorHeaderBytes + Plan.SharedBytes);
  State &Made = States.emplace_back();
  Made.Plan = Plan;
  Made.Shared = createShared(*Kernel.getParent(), Bytes, Align(abi::AccumulatorHeaderBytes),
                             "ferry_accumulator");
  Made.IsTally = IsTally;
  if (!IsTally)
    Made.Originals[&Kernel] = Plan.Original;
  return Made;
}

void Accumulation::add(IRBuilderBase &Builder, State &To, Value *Address, Value *Amount) {
  Function &F = *Builder.GetInsertBlock()->getParent();
  Value *&Original = To.Originals[&F];
  if (!Original) {
    IRBuilder<> AtStart(startOfCode(F));
    Original = Library.call(AtStart, "__ferry_get_original", To.Shared);
  }
  Library.call(Builder, nameFor("add", To.Plan),
               {To.Shared, Builder.getInt32(To.Plan.SharedBytes), Builder.getInt64(To.Plan.Bytes),
                Original, Address, Amount});
}

Value *Accumulation::sharedBytes(IRBuilderBase &Builder, const State &Of) const {
  Value *Bytes = Builder.getInt32(Of.Plan.SharedBytes);
  return Of.IsTally
             ? Builder.CreateSelect(Library.call(Builder, "__ferry_tallies", Kernel.getArg(0)),
                                    Bytes, Builder.getInt32(0))
             : Bytes;
}

void Accumulation::enclose() const {
  if (States.empty())
    return;
  IRBuilder<> Builder(startOfCode(Kernel));
  Value *Launch = Kernel.getArg(0);
  for (const State &Each : States) {
    Library.call(Builder, "__ferry_open_accumulator",
                 {Each.Shared, sharedBytes(Builder, Each), Launch,
                  Builder.getInt32(Each.Plan.TotalsOffset)});
    if (Each.IsTally)
      Library.call(Builder, "__ferry_open_tally", {Each.Shared, Launch, Each.Plan.Original});
  }
  Library.call(Builder, "__ferry_sync_block");

  for (BasicBlock &Block : Kernel) {
    if (!isa<ReturnInst>(Block.getTerminator()))
      continue;
    Builder.SetInsertPoint(Block.getTerminator());
    Library.call(Builder, "__ferry_sync_block");
    for (const State &Each : States)
      Library.call(Builder, nameFor("flush", Each.Plan),
                   {Each.Shared, sharedBytes(Builder, Each), Builder.getInt64(Each.Plan.Bytes)});
    Value *IsLast = nullptr;
    for (const State &Each : States) {
      if (!Each.Plan.IsExact)
        continue;
      IsLast = IsLast ? IsLast : Library.call(Builder, "__ferry_has_flushed_last", Launch);
      Library.call(Builder, nameFor("round", Each.Plan),
                   {Each.Shared, Builder.getInt64(Each.Plan.Bytes), IsLast});
    }
  }
}

} // namespace ferry
