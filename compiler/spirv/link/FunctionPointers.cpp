#include "compiler/spirv/link/FunctionPointers.h"

#include "compiler/spirv/Handover.h"
#include "compiler/spirv/link/Callers.h"
#include "compiler/spirv/link/Support.h"

#include "llvm/ADT/MapVector.h"

using namespace llvm;

namespace ferry {
namespace {

using Numbering = MapVector<Function *, uint64_t>;

/// A pointer to a member function is odd only if the function is virtual.
constexpr uint64_t Spacing = 4;

bool isCallee(const Use &U) {
  const auto *Call = dyn_cast<CallBase>(U.getUser());
  return Call && Call->isCallee(&U);
}

Numbering numberFunctions(Module &M) {
  Numbering Numbers;
  for (Function &F : M) {
    F.removeDeadConstantUsers();
    if (!all_of(F.uses(), isCallee))
      Numbers.try_emplace(&F, Numbers.size() + 1);
  }
  return Numbers;
}

bool isProgramCall(const CallBase &Call) { return Call.hasFnAttr(ProgramCallAttribute); }

bool mayCall(CallInst &Call, Function &F) {
  if (F.getFunctionType() != Call.getFunctionType())
    return false;
  if (isProgramCall(Call))
    return !isHelper(F);
  // The runtime calls only what this kernel has handed to it, and each choice will be inlined.
  return !isSpirvKernel(*Call.getFunction()) ||
         functionsThatNeed(*F.getParent(), F.getName()).contains(Call.getFunction());
}

void chooseCallee(CallInst &Call, const Numbering &Numbers) {
  BasicBlock *Before = Call.getParent(), *After = Before->splitBasicBlock(&Call);
  auto CreateBlock = [&] {
    return BasicBlock::Create(Call.getContext(), "", Before->getParent(), After);
  };
  Before->getTerminator()->eraseFromParent();
  IRBuilder<> Builder(Before);
  Value *Address = Builder.CreatePtrToInt(Call.getCalledOperand(), Builder.getInt64Ty());
  SwitchInst *Choice =
      Builder.CreateSwitch(Builder.CreateUDiv(Address, Builder.getInt64(Spacing)), CreateBlock());
  Builder.SetInsertPoint(Choice->getDefaultDest());
  Builder.CreateIntrinsic(Intrinsic::trap, {});
  Builder.CreateUnreachable();

  PHINode *Result =
      Call.use_empty() ? nullptr : PHINode::Create(Call.getType(), 0, "", After->begin());
  for (auto [F, Number] : Numbers) {
    if (!mayCall(Call, *F))
      continue;
    Builder.SetInsertPoint(CreateBlock());
    Choice->addCase(Builder.getInt64(Number), Builder.GetInsertBlock());
    auto *Direct = cast<CallInst>(Builder.Insert(Call.clone()));
    Direct->setCalledFunction(F);
    Builder.CreateBr(After);
    if (Result)
      Result->addIncoming(Direct, Direct->getParent());
  }
  if (Result)
    Call.replaceAllUsesWith(Result);
  Call.eraseFromParent();
}

} // namespace

void lowerFunctionPointers(Module &M) {
  Numbering Numbers = numberFunctions(M);
  for (bool OfProgram : {true, false})
    for (Function &F : M)
      for (CallInst *Call : instructionsOf<CallInst>(F))
        if (!Call->isInlineAsm() && !isa<Function>(Call->getCalledOperand()) &&
            isProgramCall(*Call) == OfProgram)
          chooseCallee(*Call, Numbers);
  for (auto [F, Number] : Numbers) {
    Constant *Address = ConstantInt::get(Type::getInt64Ty(M.getContext()), Number * Spacing);
    F->replaceUsesWithIf(ConstantExpr::getIntToPtr(Address, F->getType()),
                         [](const Use &U) { return !isCallee(U); });
  }
}

} // namespace ferry
