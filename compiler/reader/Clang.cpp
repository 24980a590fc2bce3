#include "compiler/reader/Clang.h"

#include "abi/KernelName.h"
#include "compiler/ir/Variables.h"
#include "compiler/reader/Kernels.h"
#include "compiler/reader/Reductions.h"
#include "compiler/reader/Regions.h"
#include "compiler/reader/RuntimeCalls.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace ferry {
namespace {

void eraseIfUnused(GlobalVariable *Variable) {
  if (!Variable)
    return;
  Variable->removeDeadConstantUsers();
  if (Variable->use_empty())
    Variable->eraseFromParent();
}

std::optional<KernelFacts> readEnvironment(const GlobalVariable *Environment,
                                           const Function &Kernel) {
  enum Field : uint8_t { Mode = 2, MaxThreads = 4, MaxTeams = 6 };
  constexpr uint32_t SpmdMode = 2;
  const auto *Fields =
      Environment && Environment->hasInitializer()
          ? dyn_cast_or_null<ConstantStruct>(Environment->getInitializer()->getAggregateElement(0U))
          : nullptr;
  if (!Fields || Fields->getNumOperands() <= MaxTeams ||
      !all_of(Fields->operands(), IsaPred<ConstantInt>))
    return std::nullopt;
  auto Read = [&](Field Which) -> uint32_t {
    return std::max<int64_t>(cast<ConstantInt>(Fields->getOperand(Which))->getSExtValue(), 0);
  };
  // This stands there without a clause. If a clause did give it, the launch says so again.
  const uint32_t DefaultLimit = Kernel.getCallingConv() == CallingConv::SPIR_KERNEL ? 256 : 128;
  return KernelFacts{
      Read(Mode) == SpmdMode ? KernelFacts::Style::AllThreads : KernelFacts::Style::MainThread,
      Read(MaxThreads) == DefaultLimit ? 0 : Read(MaxThreads),
      Fields->getOperand(MaxThreads)->isNullValue(), !Fields->getOperand(MaxTeams)->isNullValue()};
}

/// Replaces the calls at the kernel's entry and exit, and its environment, by KernelFacts.
Error readKernel(Function &Kernel) {
  Kernel.getArg(0)->replaceAllUsesWith(Constant::getNullValue(Kernel.getArg(0)->getType()));
  if (!KernelFacts::areKnown(Kernel))
    KernelFacts().attachTo(Kernel);
  for (CallInst *Exit : callsIn(Kernel, Role::KernelExit))
    Exit->eraseFromParent();
  for (CallInst *Entry : callsIn(Kernel, Role::KernelEntry)) {
    auto *Environment = dyn_cast<GlobalVariable>(Entry->getArgOperand(0)->stripPointerCasts());
    const std::optional<KernelFacts> Facts = readEnvironment(Environment, Kernel);
    if (!Facts)
      return createStringError("the kernel " + Kernel.getName() +
                               " has an environment that Ferry does not know; "
                               "compile with a release of Clang that Ferry was built for");
    Facts->attachTo(Kernel);
    Entry->replaceAllUsesWith(ConstantInt::getAllOnesValue(Entry->getType()));
    Entry->eraseFromParent();
    eraseIfUnused(Environment);
    eraseIfUnused(
        Kernel.getParent()->getNamedGlobal((Kernel.getName() + "_dynamic_environment").str()));
  }
  return Error::success();
}

/// For a section of variable length, Clang's combiner takes the length from the function around it.
/// Such a combiner is never called.
void cutForeignValues(Function &Combiner) {
  for (Instruction &I : instructions(Combiner))
    for (Use &Operand : I.operands()) {
      const auto *Defined = dyn_cast<Instruction>(Operand);
      const auto *Passed = dyn_cast<Argument>(Operand);
      if ((Defined && Defined->getFunction() != &Combiner) ||
          (Passed && Passed->getParent() != &Combiner))
        Operand = PoisonValue::get(Operand->getType());
    }
}

/// Under -ftrapv, a combiner and the function around it may share a block that traps.
void copyForeignBlocks(Function &F) {
  for (BasicBlock &Block : F)
    for (Use &Target : Block.getTerminator()->operands())
      if (auto *Next = dyn_cast<BasicBlock>(Target); Next && Next->getParent() != &F) {
        ValueToValueMapTy Copies;
        Target = CloneBasicBlock(Next, Copies, "", &F);
        for (Instruction &I : *cast<BasicBlock>(Target))
          I.setDebugLoc(Block.getTerminator()->getDebugLoc());
      }
}

/// A task reduction keeps a section's length for helpers, which no GPU calls, in a variable of the
/// thread.
void dropTaskLengths(Function &F) {
  for (CallInst *Lookup : callsIn(F, "__kmpc_threadprivate_cached"))
    if (Value *Variable = Lookup->getArgOperand(2);
        Variable->stripPointerCasts()->getName().contains("artificial")) {
      Lookup->replaceAllUsesWith(Variable);
      Lookup->eraseFromParent();
    }
}

void readRegion(CallInst &Fork) {
  enum Operand : uint8_t { Condition = 2, Threads = 3, Outlined = 5, Captures = 7 };
  IRBuilder<> Builder(&Fork);
  auto &Body = *cast<Function>(Fork.getArgOperand(Outlined)->stripPointerCasts());
  forgetThreadNumbers(Body);
  SmallVector<Value *> Captured(2, ConstantPointerNull::get(Builder.getPtrTy()));
  for (Argument &Parameter : drop_begin(Body.args(), 2)) {
    Value *Slot = Builder.CreateConstGEP1_32(Builder.getPtrTy(), Fork.getArgOperand(Captures),
                                             Parameter.getArgNo() - 2);
    Captured.push_back(Builder.CreatePointerCast(Builder.CreateLoad(Builder.getPtrTy(), Slot),
                                                 Parameter.getType()));
  }
  Region::create(Builder, Body, Captured, Fork.getArgOperand(Condition),
                 Fork.getArgOperand(Threads));
  Fork.eraseFromParent();
}

/// Clang turns a local with an `allocate` clause into one global for all threads, even in constant
/// memory, which they cannot write. Makes it a local again, unless it asked for the team's memory.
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

/// Clang exports tables, and version 22 also a global with the address of each mapped class's.
/// Nothing reads them, and they would bring functions that are meant for the host into the link.
void hideTables(Module &Device) {
  for (GlobalVariable &Each : make_early_inc_range(Device.globals())) {
    if (Each.isDeclaration() || Each.hasLocalLinkage())
      continue;
    if (isVirtualTable(Each))
      Each.setVisibility(GlobalValue::HiddenVisibility);
    else if (Each.getName().starts_with(abi::KernelPrefix) && Each.use_empty() &&
             isVirtualTable(*Each.getInitializer()->stripPointerCasts()))
      Each.eraseFromParent();
  }
}

/// The host expects every `declare target` variable in global memory. One that asked for the teams'
/// memory leaves a stand-in there.
void separateTeamGlobals(Module &M) {
  for (GlobalVariable *Each : to_vector(make_pointer_range(M.globals()))) {
    if (Each->getAddressSpace() != SharedAddressSpace || Each->hasLocalLinkage())
      continue;
    const std::string Name = Each->getName().str();
    Each->setName(Name + "_of_team");
    if (Each->isDeclaration())
      continue;
    Type *Held = Each->getValueType();
    auto *StandIn =
        new GlobalVariable(M, Held, false, Each->getLinkage(), Constant::getNullValue(Held), Name,
                           nullptr, GlobalValue::NotThreadLocal, GlobalAddressSpace);
    StandIn->setVisibility(Each->getVisibility());
    Each->setVisibility(GlobalValue::HiddenVisibility);
  }
}

} // namespace

Error readClangsCode(Module &M) {
  if (Error Failure = acceptRuntimeCalls(M))
    return Failure;
  hideTables(M);
  restoreAllocatedLocals(M);
  separateTeamGlobals(M);
  for (Function &F : M) {
    if (isOutlined(F))
      markAsHelper(F);
    if (isCombiner(F))
      cutForeignValues(F);
    copyForeignBlocks(F);
    dropTaskLengths(F);
    for (CallInst *Fork : callsIn(F, Role::Fork))
      readRegion(*Fork);
  }
  inlineHelpers(M, [](const CallBase &Call) {
    return !isRegion(Call) && !isCombiner(*Call.getCalledFunction());
  });
  for (Function &F : M)
    if (Error Failure = isKernel(F) ? readKernel(F) : Error::success())
      return Failure;
  return Error::success();
}

void forgetThreadNumbers(Function &Body) {
  IntegerType *Number = Type::getInt32Ty(Body.getContext());
  for (unsigned I : {0, 1}) {
    AllocaInst *Zero = createLocal(Body, Number, Align(4));
    IRBuilder<>(Zero->getNextNode()).CreateStore(ConstantInt::get(Number, 0), Zero);
    Body.getArg(I)->replaceAllUsesWith(Zero);
    Body.removeParamAttr(I, Attribute::NoUndef);
  }
}

bool isOutlined(const Function &F) {
  const StringRef Name = F.getName();
  return F.hasLocalLinkage() &&
         (Name.starts_with(abi::KernelPrefix) || Name.starts_with("_omp_reduction_") ||
          Name.contains("_omp_outlined") || isCombiner(F));
}

bool hasConstructs(Function &F) {
  return F.getName().contains("_omp_outlined") ||
         !callsIn(F, {Role::DistributeLoop, Role::StaticLoop, Role::ReduceRegion,
                      Role::ReduceLeague, Role::CopyPrivate})
              .empty();
}

bool isVirtualTable(const Value &Global) { return Global.getName().starts_with("_ZTV"); }

bool isStaticGuard(const Value &Global) { return Global.getName().starts_with("_ZGVZ"); }

} // namespace ferry
