#include "compiler/reader/flang/Constructs.h"

#include "compiler/ir/Variables.h"
#include "compiler/reader/Clang.h"
#include "compiler/reader/Kernels.h"
#include "compiler/reader/Regions.h"
#include "compiler/reader/RuntimeCalls.h"
#include "compiler/reader/flang/Loops.h"
#include "compiler/reader/flang/Pieces.h"
#include "compiler/reader/flang/Records.h"
#include "compiler/reader/flang/Reductions.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace ferry::flang {
namespace {

constexpr char ConditionalFork[] = "__kmpc_fork_call_if", PushThreads[] = "__kmpc_push_num_threads";
constexpr unsigned ConditionOperand = 3;

/// The CPU device follows only plain forks.
void dropCondition(CallInst &Fork) {
  IRBuilder<> Builder(&Fork);
  Value *Place = Fork.getArgOperand(0);
  Builder.SetInsertPoint(SplitBlockAndInsertIfThen(
      Builder.CreateIsNull(Fork.getArgOperand(ConditionOperand)), &Fork, false));
  callRuntime(Builder, PushThreads, Builder.getVoidTy(),
              {Place, callRuntime(Builder, "__kmpc_global_thread_num", Builder.getInt32Ty(), Place),
               Builder.getInt32(1)});
  Builder.SetInsertPoint(&Fork);
  auto *Plain = FunctionType::get(
      Builder.getVoidTy(), {Builder.getPtrTy(), Builder.getInt32Ty(), Builder.getPtrTy()}, true);
  Builder.CreateCall(
      Fork.getModule()->getOrInsertFunction("__kmpc_fork_call", Plain),
      {Place, Builder.getInt32(1), &bodyOf(Fork), Fork.getArgOperand(ConditionOperand + 1)});
  Fork.eraseFromParent();
}

void inlineTeams(Function &Kernel) {
  inlineCalls(Kernel, [](const CallBase &Call) {
    return calleeName(Call).starts_with("__omp_offloading_");
  });
  for (CallInst *Fork : callsIn(Kernel, "__kmpc_fork_teams")) {
    Function &Body = bodyOf(*Fork);
    forgetThreadNumbers(Body);
    SmallVector<Value *> Arguments(Body.arg_size(), ConstantPointerNull::get(Body.getType()));
    SmallDenseMap<int64_t, StoreInst *> Stores;
    if (AllocaInst *Record = recordOf(*Fork))
      Stores = accessesOf<StoreInst>(*(Arguments.back() = Record));
    InlineFunctionInfo Info;
    CallInst *Call = IRBuilder<>(Fork).CreateCall(&Body, Arguments);
    Fork->eraseFromParent();
    InlineFunction(*Call, Info);
    if (Stores.empty())
      continue;
    for (const auto &[Field, Load] : accessesOf<LoadInst>(*Arguments.back()))
      Load->replaceAllUsesWith(Stores[Field]->getValueOperand());
    for_each(make_second_range(Stores), std::mem_fn(&Instruction::eraseFromParent));
  }
  // The launch has these clauses too, and the team's code is one thread's.
  for (const StringRef Needless : {"__kmpc_push_num_teams", "__kmpc_barrier"})
    for_each(callsIn(Kernel, Needless), std::mem_fn(&Instruction::eraseFromParent));
  tidy(Kernel);
}

/// Turns a fork into a Region, whose body takes each variable as a parameter.
class RegionMaker {
public:
  explicit RegionMaker(CallInst &Fork) : Fork(Fork), Old(bodyOf(Fork)), Builder(&Fork) {}

  Function &make() {
    forgetThreadNumbers(Old);
    if (AllocaInst *Record = recordOf(Fork)) {
      Stores = accessesOf<StoreInst>(*Record);
      Loads = accessesOf<LoadInst>(*Old.getArg(2));
    }
    Value *Nothing = Constant::getNullValue(Builder.getPtrTy());
    Passed.assign(2, {Nothing});
    if (hasCombinedLoop(Old))
      Passed.append(2, {Builder.getInt64(0)});
    const auto Moved =
        moveLeaguesReduction(Old, Fork, [&](Value *Inside) { return outside(Inside); });
    for (const auto &[Copy, OfTeam] : Moved)
      Passed.push_back({OfTeam, Copy});
    if (!Stores.empty())
      Loads = accessesOf<LoadInst>(*Old.getArg(2));
    SmallVector<int64_t> Fields(make_first_range(Loads));
    sort(Fields);
    for (const int64_t Field : Fields)
      pass(*Stores[Field]->getValueOperand(), *Loads[Field]);

    Function &Body = moveBody();
    Region::create(Builder, Body, map_to_vector(Passed, std::mem_fn(&Variable::Outside)),
                   calleeName(Fork) == ConditionalFork ? Fork.getArgOperand(ConditionOperand)
                                                       : Builder.getInt32(1),
                   takeThreads());
    Fork.eraseFromParent();
    for_each(make_second_range(Stores), std::mem_fn(&Instruction::eraseFromParent));
    Old.eraseFromParent();
    return Body;
  }

private:
  struct Variable {
    Value *Outside;
    Instruction *Inside = nullptr;
    bool IsCopied = false; ///< Outside is the value that Inside leads to.
  };

  Value *outside(const Value *Inside) const {
    for (const auto &[Field, Load] : Loads)
      if (Load == Inside)
        return Stores.lookup(Field)->getValueOperand();
    return nullptr;
  }

  /// A small local need not be shared if the region only reads it, or if nothing does, as with the
  /// counter that `simd` hands back.
  bool mayCopy(AllocaInst &Local, LoadInst &Inside) const {
    constexpr uint64_t MostBytes = 256;
    if (Local.isArrayAllocation() || Local.getAllocatedType()->isArrayTy() ||
        sizeOf(Local) > MostBytes)
      return false;
    const Uses All = Uses::of(Local, sizeOf(Local), Old.getDataLayout());
    return !All.Escapes &&
           (All.Words.none() || Uses::of(Inside, 0, Old.getDataLayout()).onlyReads());
  }

  void pass(Value &Outside, LoadInst &Inside) {
    auto *Local = dyn_cast<AllocaInst>(&Outside);
    const bool IsCopied = Local && mayCopy(*Local, Inside);
    Passed.push_back({IsCopied ? Builder.CreateLoad(Local->getAllocatedType(), Local) : &Outside,
                      &Inside, IsCopied});
  }

  Function &moveBody() {
    Function &Body = *createHelper(
        Old, map_to_vector(Passed, [](const Variable &Each) { return Each.Outside->getType(); }),
        Old.getName() + "_omp_outlined");
    Body.front().eraseFromParent();
    Body.splice(Body.end(), &Old);
    for (auto [Each, Parameter] : zip(Passed, Body.args())) {
      Value *Inside = &Parameter;
      if (Each.IsCopied) {
        Inside = createLocal(Body, Parameter.getType(), Align(8));
        IRBuilder<>(startOfCode(Body)).CreateStore(&Parameter, Inside);
      }
      if (Each.Inside) {
        Each.Inside->replaceAllUsesWith(Inside);
        Each.Inside->eraseFromParent();
      }
    }
    tidy(Body);
    return Body;
  }

  Value *takeThreads() {
    Value *Threads = Constant::getAllOnesValue(Builder.getInt32Ty());
    for (Instruction *I = Fork.getPrevNode(); I;) {
      auto *Call = dyn_cast<CallInst>(std::exchange(I, I->getPrevNode()));
      if (!Call || !calleeName(*Call).starts_with("__kmpc_push_"))
        continue;
      if (calleeName(*Call) == PushThreads)
        Threads = Call->getArgOperand(2);
      Call->eraseFromParent();
    }
    return Threads;
  }

  CallInst &Fork;
  Function &Old;
  IRBuilder<> Builder;
  SmallDenseMap<int64_t, StoreInst *> Stores;
  SmallDenseMap<int64_t, LoadInst *> Loads;
  SmallVector<Variable> Passed;
};

bool isLocalOrPure(const Instruction &I) {
  if (const Value *Address = getLoadStorePointerOperand(&I))
    return isa<AllocaInst>(getUnderlyingObject(Address));
  const auto *Call = dyn_cast<CallInst>(&I);
  return !I.mayReadOrWriteMemory() || I.isLifetimeStartOrEnd() ||
         (Call && roleOf(*Call) == Role::Plumbing);
}

/// A region's end waits for its threads, and so does a reduction.
void dropLastBarriers(Function &Body) {
  for (CallInst *Barrier : reverse(callsIn(Body, "__kmpc_barrier"))) {
    const Instruction *Next = Barrier->getNextNode();
    while (isLocalOrPure(*Next) && (!Next->isTerminator() || Next->getNumSuccessors() == 1))
      Next = Next->isTerminator() ? &Next->getSuccessor(0)->front() : Next->getNextNode();
    if (isa<ReturnInst>(Next) || (isa<CallInst>(Next) && startsReduction(*cast<CallInst>(Next))))
      Barrier->eraseFromParent();
  }
}

bool onlyForks(Function &Kernel) {
  return Kernel.size() == 1 && callsIn(Kernel, isFork).size() == 1 &&
         all_of(instructions(Kernel), [](const Instruction &I) {
           const auto *Call = dyn_cast<CallInst>(&I);
           return isLocalOrPure(I) ||
                  (Call && (isFork(*Call) || calleeName(*Call).starts_with("__kmpc_push_")));
         });
}

/// flang's task runs between the bounds that it was made with, and a GPU runs each task at once.
void makeOneTask(CallInst &Taskloop) {
  IRBuilder<> Builder(&Taskloop);
  callRuntime(Builder, "__kmpc_omp_task", Builder.getInt32Ty(),
              {Taskloop.getArgOperand(0), Taskloop.getArgOperand(1), Taskloop.getArgOperand(2)});
  Taskloop.eraseFromParent();
}

void readFunction(Function &F) {
  for (CallInst *Taskloop : callsIn(F, "__kmpc_taskloop"))
    makeOneTask(*Taskloop);
  SmallVector<Function *> Bodies;
  for (CallInst *Fork : callsIn(F, isFork))
    Bodies.push_back(&RegionMaker(*Fork).make());
  for (Function *Body : Bodies) {
    dropLastBarriers(*Body);
    readFunction(*Body);
  }
  reduceOnGpu(F);
  shareLoopsOnGpu(F);
}

} // namespace

void readForCpu(Module &M) {
  for (Function &F : M) {
    for (CallInst *Fork : callsIn(F, ConditionalFork))
      dropCondition(*Fork);
    reduceOnCpu(F);
    shareLoopsOnCpu(F);
  }
}

void readForGpu(Module &M) {
  for (Function &F : M)
    if (isKernel(F)) {
      inlineTeams(F);
      KernelFacts{onlyForks(F) ? KernelFacts::Style::AllThreads : KernelFacts::Style::MainThread}
          .attachTo(F);
    }
  for (bool Erased = true; std::exchange(Erased, false);)
    for (Function &F : make_early_inc_range(M))
      if (F.hasLocalLinkage() && F.use_empty() && !F.getName().starts_with("__nv_"))
        F.eraseFromParent(), Erased = true;

  // Each region is read after the function that starts it.
  SmallVector<Function *> Outermost;
  for (Function &F : M)
    if (!F.isDeclaration() && none_of(F.users(), [](const User *Each) {
          return isa<CallInst>(Each) && isFork(*cast<CallInst>(Each));
        }))
      Outermost.push_back(&F);
  for (Function *F : Outermost)
    readFunction(*F);
}

} // namespace ferry::flang
