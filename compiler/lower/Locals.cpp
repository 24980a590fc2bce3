#include "compiler/lower/Locals.h"

#include "compiler/lower/Regions.h"
#include "compiler/plan/PointerUses.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/ReplaceConstant.h"

using namespace llvm;

namespace ferry {
namespace {

/// Of the 48 KiB that a kernel may declare; the runtime and the program need some too.
constexpr uint64_t SharedBudget = 32768;

CallList releasesOf(CallInst &Allocation) {
  CallList Releases;
  for (User *U : Allocation.users())
    if (auto *Call = dyn_cast<CallInst>(U); Call && calleeName(*Call) == "__kmpc_free_shared")
      Releases.push_back(Call);
  return Releases;
}

void makePrivate(CallInst &Allocation, const Runtime &Library) {
  Value *Size = Allocation.getArgOperand(0), *Address = nullptr;
  auto *Bytes = dyn_cast<ConstantInt>(Size);
  IRBuilder<> Builder(&Allocation);
  if (Bytes)
    Address = createLocalBytes(*Allocation.getFunction(), Bytes->getZExtValue());
  else
    Address = Library.call(Builder, "__ferry_allocate_variable", Size);
  for (CallInst *Release : releasesOf(Allocation)) {
    Builder.SetInsertPoint(Release);
    if (!Bytes)
      Library.call(Builder, "__ferry_free", Address);
    Release->eraseFromParent();
  }
  Allocation.replaceAllUsesWith(Address);
  Allocation.eraseFromParent();
}

/// 0 if not constant.
uint64_t sizeOf(const AllocaInst &Local) {
  return Local.getAllocationSize(Local.getModule()->getDataLayout())
      .value_or(TypeSize::getFixed(0));
}

/// The type as which Local is stored to as a whole, if it is a scalar.
Type *scalarTypeOf(AllocaInst &Local) {
  for (User *U : Local.users())
    if (auto *Store = dyn_cast<StoreInst>(U); Store && Store->getPointerOperand() == &Local) {
      Type *Stored = Store->getValueOperand()->getType();
      if (Stored->isSingleValueType() &&
          Local.getModule()->getDataLayout().getTypeStoreSize(Stored) == sizeOf(Local))
        return Stored;
    }
  return nullptr;
}

void captureByValue(CallInst &Region, const Runtime &Library) {
  Function &Outlined = *Region.getCalledFunction();
  IRBuilder<> Builder(&Region);
  SmallVector<Value *> Arguments(Region.args());
  SmallVector<Type *> Types;
  // The region may also get the address as a reference, which the team's code has computed.
  auto LeadsElsewhere = [&](const Instruction &I) {
    return I.getFunction() == Region.getFunction() && &I != &Region && !I.getType()->isPointerTy();
  };
  for (Value *&Argument : Arguments) {
    auto *Local = dyn_cast<AllocaInst>(Argument);
    Type *Scalar = Local ? scalarTypeOf(*Local) : nullptr;
    if (Scalar && count(Region.args(), Local) == 1 && !findUses(*Local, Library).Escapes &&
        findUses(*Local, Library, LeadsElsewhere).onlyReads())
      Argument = Builder.CreateLoad(Scalar, Local);
    Types.push_back(Argument->getType());
  }

  Function *Body = createHelper(Outlined, Types, Outlined.getName() + "_by_value");
  IRBuilder<> Inside(&Body->getEntryBlock());
  SmallVector<Value *> Forwarded;
  for (Argument &Parameter : Body->args()) {
    Forwarded.push_back(&Parameter);
    if (Arguments[Parameter.getArgNo()] != Region.getArgOperand(Parameter.getArgNo())) {
      Forwarded.back() = createLocal(*Body, Parameter.getType());
      Inside.CreateStore(&Parameter, Forwarded.back());
    }
  }
  Inside.CreateCall(&Outlined, Forwarded);
  Inside.CreateRetVoid();
  retargetRegion(Region, *Body, Arguments);
}

/// The locals that another thread may reach, smallest first, without their lifetime markers.
SmallVector<AllocaInst *> takeReachableLocals(Function &F, const Runtime &Library) {
  SmallVector<AllocaInst *> Locals;
  for (Instruction &I : instructions(F))
    if (auto *Local = dyn_cast<AllocaInst>(&I);
        Local && sizeOf(*Local) && !findUses(*Local, Library).staysWithThread())
      Locals.push_back(Local);
  stable_sort(Locals, [](AllocaInst *A, AllocaInst *B) { return sizeOf(*A) < sizeOf(*B); });
  for (AllocaInst *Local : Locals)
    for (User *U : make_early_inc_range(Local->users()))
      if (cast<Instruction>(U)->isLifetimeStartOrEnd())
        cast<Instruction>(U)->eraseFromParent();
  return Locals;
}

/// Clang shares a copy of such a parameter that it then neither fills nor uses.
void copyReachableParameters(Function &F, const Runtime &Library) {
  for (Argument &Parameter : F.args()) {
    if (!Parameter.hasByValAttr() || findUses(Parameter, Library).staysWithThread())
      continue;
    AllocaInst *Copy = createLocal(F, Parameter.getParamByValType());
    Parameter.replaceAllUsesWith(Copy);
    IRBuilder<>(startOfCode(F))
        .CreateMemCpy(Copy, Copy->getAlign(), &Parameter, Parameter.getParamAlign(), sizeOf(*Copy));
  }
}

Value *allocateOnHeap(Function &Kernel, const AllocaInst &Local, const Runtime &Library) {
  IRBuilder<> Builder(startOfCode(Kernel));
  Value *Address =
      Library.call(Builder, "__ferry_allocate_variable", Builder.getInt64(sizeOf(Local)));
  Library.callOnReturn(Kernel, "__ferry_free", Address);
  return Address;
}

} // namespace

void restoreAllocatedLocals(Module &M) {
  for (GlobalVariable &Variable : make_early_inc_range(M.globals())) {
    // Nothing that a program declares starts as poison.
    if (!Variable.hasLocalLinkage() || !isa<PoisonValue>(Variable.getInitializer()) ||
        Variable.getAddressSpace() == SharedAddressSpace)
      continue;
    convertUsersOfConstantsToInstructions({&Variable});
    Function *Owner = nullptr;
    auto IsInOwner = [&](User *U) {
      auto *I = dyn_cast<Instruction>(U);
      if (!I || (Variable.getAddressSpace() != 0 && !isa<AddrSpaceCastInst>(I)))
        return false;
      Owner = Owner ? Owner : I->getFunction();
      return Owner == I->getFunction();
    };
    if (Variable.use_empty() || !all_of(Variable.users(), IsInOwner))
      continue;
    AllocaInst *Local =
        createLocal(*Owner, Variable.getValueType(), Variable.getAlign().valueOrOne());
    if (Variable.getAddressSpace() == 0)
      Variable.replaceAllUsesWith(Local);
    for (User *Cast : make_early_inc_range(Variable.users())) {
      Cast->replaceAllUsesWith(Local);
      cast<Instruction>(Cast)->eraseFromParent();
    }
    Variable.eraseFromParent();
  }
}

void makeLocalsPrivate(Function &F, const Runtime &Library) {
  for (CallInst *Allocation : callsIn(F, "__kmpc_alloc_shared"))
    makePrivate(*Allocation, Library);
}

void shareFunctionLocals(Function &F, const Runtime &Library) {
  if (!reaches(F, [&](const CallBase &Call) { return mayFork(Call, Library); }))
    return;
  copyReachableParameters(F, Library);
  for (AllocaInst *Local : takeReachableLocals(F, Library)) {
    AllocaInst *Private = createLocal(F, Local->getAllocatedType(), Local->getAlign());
    IRBuilder<> Builder(startOfCode(F));
    Value *Size = Builder.getInt64(sizeOf(*Local));
    Value *Address = Library.call(Builder, "__ferry_place_local", {Private, Size});
    Library.callOnReturn(F, "__ferry_drop_local", {Address, Size});
    Local->replaceAllUsesWith(Address);
    Local->eraseFromParent();
  }
}

void captureByValue(Function &Kernel, const Runtime &Library) {
  for (CallInst *Region : callsIn(Kernel, isRegion))
    captureByValue(*Region, Library);
}

bool shareTeamLocals(Function &Kernel, const Runtime &Library) {
  uint64_t Used = 0;
  for (AllocaInst *Local : takeReachableLocals(Kernel, Library)) {
    Used = alignTo(Used, Local->getAlign()) + sizeOf(*Local);
    Type *Bytes = ArrayType::get(Type::getInt8Ty(Kernel.getContext()), sizeOf(*Local));
    Local->replaceAllUsesWith(
        Used <= SharedBudget
            ? createShared(*Kernel.getParent(), Bytes, Local->getAlign(), "ferry_team_local")
            : allocateOnHeap(Kernel, *Local, Library));
    Local->eraseFromParent();
  }
  return Used > SharedBudget;
}

} // namespace ferry
