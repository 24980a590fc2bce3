#include "compiler/nvptx/Packing.h"

#include "compiler/ir/Calls.h"
#include "compiler/ir/Traits.h"
#include "compiler/ir/Variables.h"
#include "compiler/lower/Twins.h"
#include "compiler/nvptx/Warps.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/ReplaceConstant.h"

using namespace llvm;

namespace ferry {
namespace {

/// With more for each, a multiprocessor could not hold all its warps.
constexpr uint64_t MostSharedBytes = 2560;

constexpr StringRef Register = "llvm.nvvm.read.ptx.sreg.";

using Variables = SmallSetVector<GlobalVariable *, 8>;

void addSharedVariables(Value &V, Variables &Into) {
  if (auto *Variable = dyn_cast<GlobalVariable>(&V)) {
    if (Variable->getAddressSpace() == SharedAddressSpace)
      Into.insert(Variable);
  } else if (isa<ConstantExpr, ConstantAggregate>(V)) {
    for (Value *Part : cast<User>(V).operands())
      addSharedVariables(*Part, Into);
  }
}

Variables sharedVariablesOf(Function &F) {
  Variables Found;
  for (Instruction &I : instructions(F))
    for (Value *Operand : I.operands())
      addSharedVariables(*Operand, Found);
  return Found;
}

/// The callee's name, or the text of an assembly statement.
StringRef textOf(const CallBase &Call) {
  const auto *Statement = dyn_cast<InlineAsm>(Call.getCalledOperand());
  return Statement ? StringRef(Statement->getAsmString()) : calleeName(Call);
}

enum class Meaning : uint8_t { Same, Team, Teams, Barrier, Vote, Unknown };

/// What the call is to a team that is less than a block.
Meaning meaningOf(const CallBase &Call) {
  StringRef Text = textOf(Call);
  if (Text.consume_front(Register))
    return Text == "ctaid.x"                     ? Meaning::Team
           : Text == "nctaid.x"                  ? Meaning::Teams
           : Text == "tid.x" || Text == "laneid" ? Meaning::Same
                                                 : Meaning::Unknown;
  if (Text == "llvm.nvvm.barrier.sync" || Text == "llvm.nvvm.barrier.cta.sync.all")
    return Meaning::Barrier;
  if (Call.isInlineAsm() && Text.contains("setp.ne.u32 In, $1, 0; barrier.red.or.pred Out, 0, In;"))
    return Meaning::Vote;
  if (Call.isInlineAsm())
    return Text.contains("bar") || Text.contains("tid") || Text.contains("ctaid") ? Meaning::Unknown
                                                                                  : Meaning::Same;
  if (Text.starts_with("llvm."))
    return Text.starts_with("llvm.nvvm.bar") && Text != WarpBarrier ? Meaning::Unknown
                                                                    : Meaning::Same;
  Function *Callee = Call.getCalledFunction();
  return Callee && (Callee->isDeclaration()
                        ? Text == "vprintf" || Text == "__assertfail" || Text.starts_with("__nv")
                        : sharedVariablesOf(*Callee).empty())
             ? Meaning::Same
             : Meaning::Unknown;
}

bool canPack(Function &Kernel, const Variables &Shared) {
  uint64_t Bytes = 0;
  for (const GlobalVariable *Each : Shared) {
    if (Each->isDeclaration())
      return false;
    Bytes += Kernel.getDataLayout().getTypeAllocSize(Each->getValueType());
  }
  return Bytes <= MostSharedBytes && !reaches(Kernel, [&](const CallBase &Call) {
           return Call.getFunction() == &Kernel ? meaningOf(Call) == Meaning::Unknown
                                                : meaningOf(Call) != Meaning::Same;
         });
}

void multiply(GlobalVariable &Variable, Function &Kernel, Value *Team, IRBuilderBase &AtEntry) {
  const Align Alignment = Kernel.getDataLayout().getPreferredAlign(&Variable);
  Type *One = ArrayType::get(
      AtEntry.getInt8Ty(),
      alignTo(Kernel.getDataLayout().getTypeAllocSize(Variable.getValueType()), Alignment));
  Type *All = ArrayType::get(One, abi::PackedTeams);
  auto *Copies = new GlobalVariable(*Kernel.getParent(), All, false, GlobalValue::InternalLinkage,
                                    UndefValue::get(All), Variable.getName() + "_packed", nullptr,
                                    GlobalValue::NotThreadLocal, SharedAddressSpace);
  Copies->setAlignment(Alignment);
  Variable.replaceUsesWithIf(AtEntry.CreateInBoundsGEP(One, Copies, Team), [&](const Use &Each) {
    const auto *User = dyn_cast<Instruction>(Each.getUser());
    return User && User->getFunction() == &Kernel;
  });
}

} // namespace

void packTeams(Function &Kernel) {
  const auto Traits = pendingTraits(Kernel, abi::Twin::Packed);
  const Variables Shared = Traits ? sharedVariablesOf(Kernel) : Variables();
  if (!Traits || !canPack(Kernel, Shared))
    return;
  const CallList Calls = callsIn(Kernel, [](const CallBase &) { return true; });
  convertUsersOfConstantsToInstructions(SmallVector<Constant *>(Shared.begin(), Shared.end()),
                                        &Kernel);
  IRBuilder<> Builder(&Kernel.getEntryBlock(), Kernel.getEntryBlock().begin());
  Value *Team = callTarget(Builder, Register + "tid.y", Builder.getInt32Ty());
  for (GlobalVariable *Each : Shared)
    multiply(*Each, Kernel, Team, Builder);

  for (CallInst *Call : Calls) {
    Builder.SetInsertPoint(Call);
    Value *Result = nullptr;
    const Meaning Was = meaningOf(*Call);
    if (Was == Meaning::Same)
      continue;
    if (Was == Meaning::Barrier) {
      Result = syncLanes(Builder);
    } else if (Was == Meaning::Vote) {
      syncLanes(Builder);
      Value *Any =
          callTarget(Builder, "llvm.nvvm.vote.ballot.sync", Builder.getInt32Ty(),
                     {Builder.getInt32(~0U), Builder.CreateIsNotNull(Call->getArgOperand(0))});
      Result = Builder.CreateZExt(Builder.CreateIsNotNull(Any), Call->getType());
    } else {
      Result = Builder.CreateMul(Builder.Insert(Call->clone()), Builder.getInt32(abi::PackedTeams));
      Result = Was == Meaning::Team ? Builder.CreateAdd(Result, Team) : Result;
    }
    Call->replaceAllUsesWith(Result);
    Call->eraseFromParent();
  }
  publishTraits(Kernel, *Traits);
}

} // namespace ferry
