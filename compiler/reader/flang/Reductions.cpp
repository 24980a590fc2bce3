#include "compiler/reader/flang/Reductions.h"

#include "compiler/ir/Variables.h"
#include "compiler/reader/Kernels.h"
#include "compiler/reader/RuntimeCalls.h"
#include "compiler/reader/flang/Loops.h"
#include "compiler/reader/flang/Pieces.h"
#include "compiler/reader/flang/Records.h"

#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace ferry::flang {
namespace {

enum Operand : uint8_t { Place, Thread, Count, Bytes, List, Combiner, Lock };

CallList reductionsIn(Function &F) {
  CallList All = callsIn(F, startsReduction);
  if (All.size() == 2 && DominatorTree(F).dominates(All[1], All[0]))
    std::swap(All[0], All[1]);
  return All;
}

SwitchInst &choiceOf(CallInst &Reduce) { return *cast<SwitchInst>(Reduce.user_back()); }

BasicBlock *updateOf(CallInst &Reduce) { return choiceOf(Reduce).case_begin()->getCaseSuccessor(); }

CallInst &endOf(CallInst &Reduce) {
  return *cast<CallInst>(*find_if(Reduce.getArgOperand(Thread)->users(), [](const User *Each) {
    return calleeName(*cast<CallInst>(Each)).starts_with("__kmpc_end_reduce");
  }));
}

SmallVector<AllocaInst *> copiesOf(CallInst &Reduce) {
  const auto Entries = accessesOf<StoreInst>(*Reduce.getArgOperand(List));
  SmallVector<AllocaInst *> Copies;
  for (size_t Index = 0; Index < Entries.size(); ++Index)
    Copies.push_back(cast<AllocaInst>(Entries.lookup(Index * sizeof(void *))->getValueOperand()));
  return Copies;
}

/// An array's copy is a pointer to a descriptor.
bool isByReference(const AllocaInst *Copy) { return Copy->getAllocatedType()->isPointerTy(); }

/// The originals are updated where Result is 1.
void replace(CallInst &Reduce, Value *Result) {
  SwitchInst &Choice = choiceOf(Reduce);
  IRBuilder<> Builder(&Choice);
  endOf(Reduce).eraseFromParent();
  Builder.CreateCondBr(Builder.CreateICmpEQ(Result, Builder.getInt32(1)), updateOf(Reduce),
                       Choice.getDefaultDest());
  Choice.eraseFromParent();
  Reduce.eraseFromParent();
}

void updateUnderLock(CallInst &Reduce) {
  IRBuilder<> Builder(&Reduce);
  Value *Arguments[] = {Reduce.getArgOperand(Place), Reduce.getArgOperand(Thread),
                        Reduce.getArgOperand(Lock)};
  callRuntime(Builder, "__kmpc_critical", Builder.getVoidTy(), Arguments);
  Builder.SetInsertPoint(&endOf(Reduce));
  callRuntime(Builder, "__kmpc_end_critical", Builder.getVoidTy(), Arguments);
  replace(Reduce, Builder.getInt32(1));
}

/// The lowering makes its own functions to move values, and takes only the combiner from these.
Value *startOnGpu(IRBuilderBase &Builder, Value *Copies, Function &Combine, bool IsOverLeague) {
  Type *Pointer = Builder.getPtrTy(), *Number = Builder.getInt32Ty();
  const auto StandIn = [&](ArrayRef<Type *> Parameters) {
    Function *Made = createHelper(Combine, Parameters, "ferry_mover");
    IRBuilder<>(&Made->getEntryBlock()).CreateRetVoid();
    return Made;
  };
  Combine.setName("omp$reduction$reduction_func");
  Value *Nothing = Constant::getNullValue(Pointer);
  Function *Shuffle = StandIn(Pointer), *Gather = StandIn({Pointer, Number});
  IRBuilder<>(&Shuffle->front().front()).CreateCall(&Combine, {Nothing, Nothing});
  if (!IsOverLeague)
    return callRuntime(Builder, "__kmpc_nvptx_parallel_reduce_nowait_v2", Number,
                       {Nothing, Builder.getInt64(0), Copies, Shuffle, Gather});
  Function *Slot = StandIn({Pointer, Number, Pointer});
  return callRuntime(Builder, "__kmpc_nvptx_teams_reduce_nowait_v2", Number,
                     {Nothing, Nothing, Builder.getInt32(0), Builder.getInt64(0), Copies, Shuffle,
                      Gather, Slot, Slot, Slot, Slot});
}

Value *createList(IRBuilderBase &Builder, ArrayRef<Value *> Addresses) {
  AllocaInst *Made = createLocal(*Builder.GetInsertBlock()->getParent(),
                                 ArrayType::get(Builder.getPtrTy(), Addresses.size()));
  for (auto [Index, Each] : enumerate(Addresses))
    Builder.CreateStore(Each, Builder.CreateConstGEP1_32(Builder.getPtrTy(), Made, Index));
  return Made;
}

/// The only store of a constant to Copy, or null.
StoreInst *initialiserOf(AllocaInst &Copy) {
  SmallVector<StoreInst *> Found;
  for (User *Each : Copy.users())
    if (auto *Store = dyn_cast<StoreInst>(Each); Store && isa<Constant>(Store->getValueOperand()))
      Found.push_back(Store);
  return Found.size() == 1 ? Found[0] : nullptr;
}

/// flang passes one variable, where Clang passes a list.
void listCopyPrivate(CallInst &Call) {
  constexpr unsigned Variable = 3, Assign = 4;
  IRBuilder<> Builder(&Call);
  Type *Pointer = Builder.getPtrTy();
  auto &One = *cast<Function>(Call.getArgOperand(Assign));
  Function *Each = createHelper(One, {Pointer, Pointer}, "ferry_assign");
  IRBuilder<> Inside(&Each->getEntryBlock());
  Inside.CreateCall(&One, {Inside.CreateLoad(Pointer, Each->getArg(0)),
                           Inside.CreateLoad(Pointer, Each->getArg(1))});
  Inside.CreateRetVoid();
  Call.setArgOperand(Variable, createList(Builder, Call.getArgOperand(Variable)));
  Call.setArgOperand(Assign, Each);
}

} // namespace

bool startsReduction(const CallBase &Call) {
  return is_contained({"__kmpc_reduce", "__kmpc_reduce_nowait"}, calleeName(Call));
}

void reduceOnCpu(Function &F) {
  if (hasCombinedLoop(F))
    for (CallInst *Reduce : reductionsIn(F))
      updateUnderLock(*Reduce);
}

SmallVector<std::pair<AllocaInst *, Value *>>
moveLeaguesReduction(Function &Body, CallInst &Fork, function_ref<Value *(Value *)> Outside) {
  const CallList Both = reductionsIn(Body);
  if (!hasCombinedLoop(Body) || Both.size() != 2 || !isKernel(*Fork.getFunction()))
    return {};
  CallInst &Reduce = *Both[1];
  const SmallVector<AllocaInst *> Copies = copiesOf(Reduce);
  SmallVector<Value *> Originals, OfTeam;
  for (Instruction &I : *updateOf(Reduce))
    if (auto *Store = dyn_cast<StoreInst>(&I))
      Originals.push_back(Outside(Store->getPointerOperand()));
  if (Originals.size() != Copies.size() || is_contained(Originals, nullptr) ||
      any_of(Copies, [](AllocaInst *Each) { return isByReference(Each) || !initialiserOf(*Each); }))
    return {};

  IRBuilder<> Builder(&Fork);
  SmallVector<std::pair<AllocaInst *, Value *>> Moved;
  for (AllocaInst *Each : Copies) {
    StoreInst *First = initialiserOf(*Each);
    OfTeam.push_back(createLocal(*Fork.getFunction(), Each->getAllocatedType(), Each->getAlign()));
    Builder.CreateStore(First->getValueOperand(), OfTeam.back());
    First->eraseFromParent();
    Moved.emplace_back(Each, OfTeam.back());
  }
  auto &Combine = *cast<Function>(Reduce.getArgOperand(Combiner));
  ValueToValueMapTy Unused;
  Function *Update = CloneFunction(&Combine, Unused);
  Instruction *After = Fork.getNextNode();
  Builder.SetInsertPoint(After);
  Value *Result = startOnGpu(Builder, createList(Builder, OfTeam), Combine, true);
  Builder.SetInsertPoint(
      SplitBlockAndInsertIfThen(Builder.CreateICmpEQ(Result, Builder.getInt32(1)), After, false));
  InlineFunctionInfo Info;
  InlineFunction(
      *Builder.CreateCall(Update, {createList(Builder, Originals), createList(Builder, OfTeam)}),
      Info);
  Update->eraseFromParent();

  for (const auto &[Offset, Entry] : accessesOf<StoreInst>(*Reduce.getArgOperand(List)))
    Entry->eraseFromParent();
  replace(Reduce, Builder.getInt32(0));
  tidy(Body);
  return Moved;
}

void reduceOnGpu(Function &F) {
  for (CallInst *Call : callsIn(F, Role::CopyPrivate))
    listCopyPrivate(*Call);
  const CallList All = reductionsIn(F);
  const bool EndsWithLeague = hasCombinedLoop(F) && All.size() == 2;
  const bool IsThreadsOwn = EndsWithLeague && copiesOf(*All[0]).size() == copiesOf(*All[1]).size();
  for (CallInst *Reduce : All) {
    IRBuilder<> Builder(Reduce);
    const SmallVector<AllocaInst *> Copies = copiesOf(*Reduce);
    const bool IsLeagues = EndsWithLeague && Reduce == All[1];
    if (IsThreadsOwn && !IsLeagues) {
      replace(*Reduce, Builder.getInt32(1));
    } else if (IsLeagues && none_of(Copies, isByReference)) {
      updateUnderLock(*Reduce);
    } else {
      // As an object that holds a pointer, it will not be moved between threads.
      for (AllocaInst *Each : make_filter_range(Copies, isByReference))
        Each->setAllocatedType(StructType::get(Builder.getPtrTy()));
      replace(*Reduce, startOnGpu(Builder, Reduce->getArgOperand(List),
                                  *cast<Function>(Reduce->getArgOperand(Combiner)),
                                  IsLeagues || isKernel(F)));
    }
  }
  removeUnreachableBlocks(F);
}

} // namespace ferry::flang
